"""`matchbox reask`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from matchbox.cli.options import add_configfile
from matchbox.config.model import Model
from matchbox.core.errors import MatchboxError
from matchbox.models.apis.endings import is_only_reasoning
from matchbox.models.store.index import Entry, Index
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.writer import retire
from matchbox.pipeline.configuration import load_config

_KINDS: dict[str, tuple[str, Callable[[Entry], bool]]] = {
    "truncated": ("reached the token limit", lambda entry: entry.ending == "truncated"),
    "unknown": ("ended for a reason that we do not know", lambda entry: entry.ending == "unknown"),
    "only-reasoning": ("are all reasoning", lambda entry: is_only_reasoning(entry.reply())),
}


def add_arguments(parser: ArgumentParser) -> None:
    add_configfile(parser)
    add = parser.add_argument
    add("--model", metavar="NAME", help="its name in the config; default: every model")
    for kind, (what, _) in _KINDS.items():
        add(
            f"--{kind}",
            dest="kinds",
            action="append_const",
            const=kind,
            help=f"replies that {what}",
        )


def main(options: Namespace) -> int:
    if not options.model and not options.kinds:
        kinds = ", ".join(f"--{kind}" for kind in _KINDS)
        raise MatchboxError(f"say what to ask again: --model NAME, any of {kinds}, or both")
    config = load_config(options.configfile)
    paid = config.api_models
    chosen = [model for model in paid if options.model in (None, model.name)]
    if not paid:
        raise MatchboxError("the config has no model that calls an API; name one with --configfile")
    if not chosen:
        names = ", ".join(model.name for model in paid)
        raise MatchboxError(f"no such model; the config's models that call an API are: {names}")
    if options.model and chosen[0].frozen:
        raise MatchboxError(f"{options.model} is frozen, so it could not be asked again")
    for model in chosen:
        if model.frozen:
            print(f"{model.name}: frozen, so not asked again")
        else:
            others = [other for other in paid if other is not model]
            lines = list(_set_aside(model, others, config.store, options.kinds))
            print("\n".join(lines) or f"{model.name}: nothing to ask again")
    return 0


def _set_aside(
    model: Model, others: list[Model], store: Path, kinds: list[str] | None
) -> Iterator[str]:
    def serves(folder: ModelFolder, entry: Entry, user: Model) -> bool:
        return folder.is_twin_of(homes[user.name]) or (
            entry.finished and folder.can_serve(homes[user.name], user.keep_finished)
        )

    homes = {each.name: ModelFolder(store, each.asked) for each in (model, *others)}
    for folder in homes[model.name].sources(model.keep_finished):
        entries = [
            entry
            for entry in Index(folder).entries()
            if serves(folder, entry, model)
            and (not kinds or any(_KINDS[k][1](entry) for k in kinds))
        ]
        if entries:
            undo = retire(folder, entries)
            yield f"{model.name}: {len(entries)} set aside; to undo, delete {undo}"
        for other in others:
            if any(serves(folder, entry, other) for entry in entries):
                fate = "is frozen, and goes without" if other.frozen else "is asked again too"
                yield f"  {other.name} shares these answers, and {fate}"
