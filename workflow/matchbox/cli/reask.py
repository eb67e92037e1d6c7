"""`matchbox reask`."""

from argparse import ArgumentParser, Namespace

from matchbox.cli.options import add_configfile
from matchbox.config.loading import load_config
from matchbox.core.errors import MatchboxError
from matchbox.models.store.index import Index
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.writer import retire


def add_arguments(parser: ArgumentParser) -> None:
    add_configfile(parser)
    add = parser.add_argument
    add("--model", metavar="NAME", help="its name in the config; default: every model")
    add("--truncated", action="store_true", help="only replies that reached the token limit")


def main(options: Namespace) -> int:
    if not options.model and not options.truncated:
        raise MatchboxError("say what to ask again: --model NAME, --truncated, or both")
    config = load_config(options.configfile)
    paid = [model for model in config.models if not model.baseline]
    chosen = [model for model in paid if options.model in (None, model.name)]
    if not paid:
        raise MatchboxError("the config has no model that calls an API; name one with --configfile")
    if not chosen:
        names = ", ".join(model.name for model in paid)
        raise MatchboxError(f"no such model; the config's models that call an API are: {names}")
    for model in chosen:
        folder = ModelFolder(config.store, model.asked)
        entries = [
            entry
            for entry in Index(folder).entries()
            if not options.truncated or entry.reply().ending == "truncated"
        ]
        if entries:
            print(
                f"{model.name}: {len(entries)} set aside; to undo, delete {retire(folder, entries)}"
            )
        else:
            print(f"{model.name}: nothing to ask again")
    return 0
