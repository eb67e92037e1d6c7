"""`matchbox reask`."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from matchbox.cli.options import add_configfile
from matchbox.cli.store import paid_entry
from matchbox.config.model import Model
from matchbox.core.errors import MatchboxError
from matchbox.core.reply import INCONCLUSIVE
from matchbox.core.wording import counted, listed
from matchbox.models.apis.endings import is_only_reasoning
from matchbox.models.store.answers import Store
from matchbox.models.store.read import Entry
from matchbox.models.store.write import retire
from matchbox.pipeline.checkpoints import remembered
from matchbox.pipeline.configuration import load_config

_KINDS: dict[str, tuple[str, Callable[[Entry], bool]]] = {
    "truncated": ("reached the token limit", lambda entry: entry.ending == "truncated"),
    "unanswered": (
        "are empty, call a tool that was not offered, or ended for a reason that we do not know",
        lambda entry: entry.ending in INCONCLUSIVE and not entry.calls_an_offered_tool(),
    ),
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
    if not paid:
        raise MatchboxError("the config has no model that calls an API; name one with --configfile")
    chosen = [paid_entry(paid, options.model)] if options.model else paid
    if options.model and chosen[0].frozen:
        raise MatchboxError(f"{options.model} is frozen, so it could not be asked again")
    # A checkpoint that `eval` asked is frozen, unless the config says that it is still served.
    checkpoints = remembered(config)
    past = [c for c in checkpoints if not any(c.asked == model.asked for model in paid)]
    for model in chosen:
        if model.frozen:
            print(f"{model.name}: frozen, so not asked again")
        else:
            others = [other for other in (*paid, *past) if other is not model]
            lines = list(_set_aside(model, others, config.store, options.kinds))
            print("\n".join(lines) or f"{model.name}: nothing to ask again")
    return 0


def _may_use(model: Model, entry: Entry, entries: Mapping[str, Model]) -> bool:
    """Rows with other examples or tools keep their answers in one folder, and share none."""
    if not any(each.conversation_settings for each in entries.values()):
        return True
    name, benchmark = entry.bought_by()
    buyer = entries.get(name or "", model)
    return (buyer.tools, buyer.shots_in(benchmark)) == (model.tools, model.shots_in(benchmark))


def _used_by(model: Model, path: Path, entries: Mapping[str, Model]) -> set[str]:
    return {e.id for _, e in Store(path, model).answers() if _may_use(model, e, entries)}


def _set_aside(
    model: Model, others: Sequence[Model], path: Path, kinds: list[str] | None
) -> Iterator[str]:
    store, entries = Store(path, model), {each.name: each for each in (*others, model)}
    chosen = {
        entry.id: folder.name
        for folder, entry in store.answers()
        if (not kinds or any(_KINDS[kind][1](entry) for kind in kinds))
        and _may_use(model, entry, entries)
    }
    related = (other for other in others if other.asked["model"] == model.asked["model"])
    sharers = [
        (other, shared)
        for other in (related if chosen else ())
        if (shared := _used_by(other, path, entries) & chosen.keys())
    ]
    frozen = {other.name: shared for other, shared in sharers if other.frozen}
    kept = set[str]().union(*frozen.values())
    by_folder = defaultdict(list)
    for id in sorted(chosen.keys() - kept):
        by_folder[chosen[id]].append(id)
    for folder, ids in by_folder.items():
        undo = retire(store.folders[folder], ids)
        yield f"{model.name}: {len(ids)} set aside; to undo, delete {undo}"
    for other, shared in sharers:
        if shared - kept:
            yield f"  {other.name} shares these answers, and is asked again too"
    if kept:
        yield (
            f"{model.name}: {counted(len(kept), 'answer')} kept for the frozen "
            f"{listed(list(frozen))}, which could not buy them again"
        )
