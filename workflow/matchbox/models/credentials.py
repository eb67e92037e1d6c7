"""Read keys from the environment, and keep them out of all that is saved or shown."""

import html
import os
from dataclasses import dataclass, field
from urllib.parse import quote

from matchbox.config.model import VARIABLE, Model
from matchbox.core.files import Json
from matchbox.models.failure import Failure

# Local servers take placeholders such as "EMPTY", and a paid answer may use that word.
_SHORTEST_REAL_KEY = 10


@dataclass(frozen=True)
class Credentials:
    key: str | None = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    url: str = field(repr=False)
    parameters: Json = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    def redact(self, text: str, shortest: int = _SHORTEST_REAL_KEY) -> str:
        for secret in self.secrets:
            if len(secret) >= shortest:
                escaped = (quote(secret, safe=""), html.escape(secret), secret.replace("/", r"\/"))
                for form in (secret, *escaped):
                    text = text.replace(form, "[key]")
        return text


def _value(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def read_credentials(model: Model) -> Credentials | Failure:
    key_variable = next(filter(_value, model.api_key_env or []), None)
    if model.api_key_env and not key_variable:
        names = " or ".join(model.api_key_env)
        advice = f"Set {names}, or `api_key_env: null` if the endpoint needs no key."
        return Failure("fatal", f"no key in {names}", advice)
    variables = VARIABLE.findall(" ".join(model.extra_headers.values()))
    variables += [key_variable] if key_variable else []
    for variable in variables:
        if not (_value(variable) and _value(variable).isascii() and _value(variable).isprintable()):
            cause = f"{variable} is unset, or holds a character that no key has"
            return Failure("fatal", cause, f"Set {variable} again.")
    return Credentials(
        key=_value(key_variable) if key_variable else None,
        headers={
            name: VARIABLE.sub(lambda found: _value(found[1]), value)
            for name, value in model.extra_headers.items()
        },
        url=model.url,
        parameters=model.params | model.extra_body,
        secrets=tuple(sorted(map(_value, variables), key=len, reverse=True)),
    )
