"""What a user should hear before paying."""

from collections.abc import Iterator, Sequence

from matchbox.config.model import Model
from matchbox.config.secrets import masked
from matchbox.core.wording import one_line
from matchbox.models.store.sameness import differences, has_lower_limit
from matchbox.models.store.stock import Stock


def cautions(model: Model, repeats: int, stock: Stock, missing: Sequence[str]) -> Iterator[str]:
    params = model.parameters
    copies = f"its {repeats} repeats may be copies of one reply"
    if repeats > 1 and params.get("seed") is not None and not model.seed_per_repeat:
        yield f"with one `seed`, {copies}; set `seed_per_repeat: true`, or remove the seed"
    elif repeats > 1 and params.get("temperature") == 0:
        yield f"at temperature 0, {copies}"

    if near := stock.near_match(missing):
        apart = " and ".join(
            f"{name} {one_line(theirs, 80)} (here {one_line(ours, 80)})"
            for name, (ours, theirs) in differences(model.asked, masked(near.asked)).items()
        )
        cure = "Write the setting as it was to use them"
        if has_lower_limit(near.asked, model.asked):
            cure = "Set `keep_finished: true` to use those that finished"
        yield f"buying requests that the store has answers to with {apart}. {cure}"
