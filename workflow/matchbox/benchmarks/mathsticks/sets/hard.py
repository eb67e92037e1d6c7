"""MathSticks-Hard. Its equations are kept in a list, so that no run waits for their search."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.sets.source import Source
from matchbox.benchmarks.mathsticks.settings import MathSticks
from matchbox.core.files import file_sha256

HARD = "mathsticks-hard"
EQUATIONS = Path(__file__).with_name("hard.csv")
# The list is these settings' pool, in its order.
_PRESET = {
    "max_moves": 3,
    "only": {"moves": ["three"], "multiplicity": ["unique"]},
    "balance": "operator_change",
    "seed": 2026,
    "pool_per_level": 25,
    "per_level": 25,
}


def hard_settings(users: MathSticks) -> MathSticks:
    """Of the user's `mathsticks` section, only the regimes carry over."""
    return MathSticks.model_validate({**_PRESET, "regimes": users.regimes})


def hard_source() -> Source:
    version = f"the frozen set {file_sha256(EQUATIONS)[:12]}"
    return Source("frozen", f"from {version}", version, EQUATIONS)
