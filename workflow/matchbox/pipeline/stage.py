"""Run a workflow script: each parameter of its `main` is an option of the same name."""

import argparse
import json
from collections.abc import Callable
from typing import get_args, get_origin, get_type_hints

from matchbox.core.errors import exit_cleanly


def run_stage(main: Callable[..., None]) -> None:
    parser = argparse.ArgumentParser()
    parameters = {name: kind for name, kind in get_type_hints(main).items() if name != "return"}
    for name, kind in parameters.items():
        flag = "--" + name.replace("_", "-")
        if get_origin(kind) is list:
            parser.add_argument(flag, type=get_args(kind)[0], nargs="*", required=True)
        else:
            parser.add_argument(flag, type=json.loads if get_origin(kind) else kind, required=True)
    with exit_cleanly():
        main(**vars(parser.parse_args()))
