"""pyarrow imports pandas with its first array if it can, which costs a job half a second."""

import sys


class _Refusal:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)


def hide_pandas() -> None:
    """For the rest of the process, so only a job's own script may call this."""
    sys.meta_path.insert(0, _Refusal())
