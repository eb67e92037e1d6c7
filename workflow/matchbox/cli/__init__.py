"""The `matchbox` command's arguments. Each subcommand is imported only when it is run."""

import argparse
import io
import sys
from importlib import import_module
from pathlib import Path

from matchbox import __version__
from matchbox.core.errors import exit_cleanly


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:]
    if arguments[:1] == ["run"]:  # the rest is Snakemake's to read
        options = argparse.Namespace(command="run", arguments=arguments[1:])
    else:
        parser = _parser()
        options, unknown = parser.parse_known_args(arguments)
        if unknown:  # values are left out: one could be a key
            flags = [word.partition("=")[0] for word in unknown if word.startswith("-")]
            parser.error(f"unrecognized arguments: {' '.join(flags) or 'a stray value'}")
    with exit_cleanly():
        status = import_module(f"matchbox.cli.{options.command}").main(options)
        sys.stdout.flush()
    sys.exit(status)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="matchbox", description="Evaluate models on MathSticks and ArXiv-Math."
    )
    parser.add_argument("--version", action="version", version=f"matchbox {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, config: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        if config:
            added.add_argument(
                "--configfile",
                type=Path,
                nargs="+",
                default=[],
                metavar="FILE",
                help="YAML to lay over config/config.yaml",
            )
        return added

    add = command("init", "write a starter config").add_argument
    add("directory", type=Path, nargs="?", default=Path(), help="default: the current one")

    command("run", "run the workflow here; takes Snakemake's arguments")
    _eval_options(command("eval", "evaluate one model, with no config file", config=True))

    add = command("score", "score a file of MathSticks predictions").add_argument
    add("--pred", type=Path, required=True, metavar="FILE", help="JSON or JSONL predictions")
    add("--label", type=Path, metavar="FILE", help="the puzzles; default: those in --pred")
    add("--output", type=Path, metavar="FILE", help="write the score here, as JSON")
    add("--rule", choices=["published", "board"], default="published", help="default: published")

    command("check", "try each model with a call or two, before a paid run", config=True)

    add = command("reask", "have the next run ask a model again", config=True).add_argument
    add("--model", metavar="NAME", help="its name in the config; default: every model")
    add("--truncated", action="store_true", help="only replies that reached the token limit")

    add = command("solve", "list a puzzle's solutions").add_argument
    add("equation", nargs="+", help='such as "8-9=3"')
    add("--image", type=Path, metavar="FILE", help="also draw the puzzle, as PNG")

    _export_options(command("export", "write puzzles for training, as Parquet", config=True))
    return parser


def _eval_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", required=True, help="the API's id for the model")
    add("--api-url", metavar="URL", help="default: $BASE_URL, $OPENAI_BASE_URL, then OpenAI")
    add("--api-key", metavar="KEY", help="default: $API_KEY, $OPENAI_API_KEY, then none")
    add("--datasets", nargs="+", choices=["mathsticks", "arxivmath"], help="default: both")
    add("--limit", type=int, metavar="N", help="items per benchmark")
    add("--with-text", action="store_true", help="give the equation beside the picture")
    add("--params", "--generation-config", metavar="JSON", help="such as '{\"temperature\": 0.7}'")
    add("--concurrency", "--eval-batch-size", type=int, metavar="N", help="default: 16")
    add("--stream", action="store_true", help="stream the replies")
    add = parser.add_argument_group("on your own puzzle set, in place of --datasets").add_argument
    add("--input", type=Path, metavar="FILE", help="puzzles, in the release's form")
    add("--image-dir", type=Path, metavar="DIR", help="the folder that `image` is relative to")
    add("--output", type=Path, metavar="FILE", help="write the predictions here")


def _export_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="FILE", help="the Parquet file to write")
    add("--count", type=int, metavar="N", help="default: every puzzle")
    add("--levels", type=int, nargs="+", choices=[1, 2, 3, 4], default=[1, 2, 3, 4])
    add("--regime", choices=["visual", "text", "read", "symbolic"], default="visual")
    add("--seed", type=int, default=0, help="picks the puzzles and their order; default: 0")
    add(
        "--release-dir",
        type=Path,
        metavar="DIR",
        help="a copy of the release, to skip its download",
    )
    add(
        "--allow-release-puzzles",
        action="store_true",
        help="do not leave out the release's 400 puzzles, and so do not download it",
    )
