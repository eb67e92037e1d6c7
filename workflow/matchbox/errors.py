"""The one error that users see."""


class MatchboxError(ValueError):
    """Bad input or a bad setting. Commands print it as one line, with no traceback."""
