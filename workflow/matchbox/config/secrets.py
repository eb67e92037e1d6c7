"""Recognise a key that was typed into the config, from where it stands or how it looks."""

import re
from itertools import pairwise

from matchbox.config.substitution import VARIABLE, is_secret_field, with_texts
from matchbox.core.files import Json

MASK = "[key]"
_ISSUED = re.compile(
    r"(?<![\w-])((sk|pk|rk|csk|xai|pplx|nvapi|tok|token|secret)[-_]|(hf|gsk|r8|fw|tgp|ghp|gho)_"
    r"|github_pat_|AIza|eyJ)[\w.-]{12,}",
    re.ASCII,
)
_OPAQUE = re.compile(r"[A-Za-z0-9]{24,}|(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{20,}")
# What follows one of these in a path names a resource, however it looks.
_COLLECTIONS = {"accounts", "deployments", "endpoints", "models", "projects", "workspaces"}
_ACCOUNT_IN_PATH = "gateway.ai.cloudflare.com"


def has_key_prefix(text: str) -> bool:
    return bool(_ISSUED.search(text))


def looks_like_key(word: str) -> bool:
    scrambled = len(re.findall(r"[a-z][A-Z]", word)) >= 4 and bool(re.search(r"\d", word))
    return scrambled or has_key_prefix(word) or bool(_OPAQUE.search(word))


def keys_in_url(url: str) -> list[str]:
    host, *segments = VARIABLE.sub("", url).partition("://")[2].split("/")
    return [
        segment
        for before, segment in pairwise(["", *segments])
        if has_key_prefix(segment)
        or (is_secret_field(before) and len(segment) >= 8)
        or (looks_like_key(segment) and before not in _COLLECTIONS and host != _ACCOUNT_IN_PATH)
    ]


def masked_url(url: str) -> str:
    for key in keys_in_url(url):
        url = url.replace(key, MASK)
    return url


def is_typed_secret(field: str, text: str) -> bool:
    if text and is_secret_field(field) and not VARIABLE.search(text):
        return True
    # "Bearer KEY" at most: longer text is prose, or a grammar.
    return len(text.split()) <= 2 and has_key_prefix(VARIABLE.sub("", text))


def masked(asked: Json) -> Json:
    """For showing a store's label, which an earlier release may have written with a key in it."""
    hidden = with_texts(asked, lambda field, text: MASK if is_typed_secret(field, text) else text)
    return {**hidden, "endpoint": masked_url(asked["endpoint"])}
