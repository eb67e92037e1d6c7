"""What a user should hear before paying: choices that are valid, but seldom meant."""

from collections.abc import Iterator, Sequence

from matchbox.config.model import token_limit
from matchbox.config.public import NAMED_ENDPOINT, public
from matchbox.core.files import Json
from matchbox.core.request import Request
from matchbox.core.wording import one_line
from matchbox.models.store.answers import Store
from matchbox.models.store.keys import ModelFolder, family, model_folders, plainest, settings
from matchbox.models.store.read import Reader

_SET_ON_PURPOSE = {"revision", "system"}
_NEAR = 2  # differences; renaming one parameter makes two


def cautions(store: Store, repeats: int, missing: Sequence[Request]) -> Iterator[str]:
    if repeats > 1 and store.model.repeats_may_be_copies:
        yield f"its {repeats} repeats may be copies of one reply, as at temperature 0 or one seed"
    if near := _near_match(store, missing):
        shown = _differences(public(plainest(store.own.asked)), public(plainest(near.asked)))
        apart = " and ".join(
            f"{name} {one_line(theirs, 80)} (here {one_line(ours, 80)})"
            for name, (ours, theirs) in shown.items()
        )
        yield f"buying requests that the store has answers to with {apart}. {_cure(store, near)}"


def _near_match(store: Store, missing: Sequence[Request]) -> ModelFolder | None:
    """The likest folder that has answered some of these requests, and is no other entry's."""
    own, model = store.own, store.model
    serving = {s.folder.name for s in store.serving if model.keep_finished} | store.same
    apart = [
        (_differences(plainest(own.asked), plainest(folder.asked)), folder)
        for folder in model_folders(store.path, own.prefix, known=serving)
    ]
    for names, folder in sorted(apart, key=lambda pair: len(pair[0])):
        if len(names) > _NEAR or names.keys() & _SET_ON_PURPOSE:
            continue
        if any(sources.asks_the_same(folder) for _, sources in store.other_entries):
            continue
        index = Reader.of(folder).indexes[folder.name]
        if any(index.find(folder.key(r, r.repeat or 0, model.own_seeds)) for r in missing):
            return folder
    return None


def _cure(store: Store, near: ModelFolder) -> str:
    model = store.model
    if family(near.asked) == family(store.own.asked):
        if store.sources.has_endpoint_of(near):
            theirs, ours = token_limit(near.asked["params"]), model.token_limit
            if theirs is None or ours is None or theirs <= ours:
                return "Set `keep_finished: true` to use those that finished"
        elif not near.asked["endpoint"].startswith(NAMED_ENDPOINT):
            adopt = f"run `matchbox store adopt {model.name} {near.name}`"
            first = "" if model.endpoint else "set `endpoint` and "
            return f"If it is the same server, {first}{adopt}"
    return "Write the setting as it was to use them"


def _differences(asked: Json, other: Json) -> dict[str, tuple[str, str]]:
    """The two values, in words, of each setting that differs."""
    ours, theirs = dict(settings(asked)), dict(settings(other))
    both = {name: (ours.get(name, "unset"), theirs.get(name, "unset")) for name in ours | theirs}
    return {name: values for name, values in both.items() if values[0] != values[1]}
