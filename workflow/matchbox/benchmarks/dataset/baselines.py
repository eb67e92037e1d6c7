"""ArXiv-Math's `random` baseline."""

from matchbox.core.files import digest


def random_reply(prompt: str, seed: str) -> str:
    return f"A guess: \\boxed{{{int(digest([prompt, seed]), 16) % 10}}}"
