"""`matchbox store`."""

from argparse import ArgumentParser, Namespace
from math import fsum

from matchbox.cli.options import add_configfile
from matchbox.core.wording import counted, dollars, one_line
from matchbox.models.notices import warn
from matchbox.models.store.inventory import Inventory
from matchbox.models.store.keys import LABEL, ModelFolder
from matchbox.models.store.prices import last_price
from matchbox.pipeline.configuration import load_config


def add_arguments(parser: ArgumentParser) -> None:
    add_configfile(parser)


def main(options: Namespace) -> int:
    config = load_config(options.configfile)
    homes = [(model, ModelFolder(config.store, model.asked)) for model in config.api_models]
    counts, spends = [], []
    for path in sorted(config.store.glob("[!.]*/")):
        if not (folder := ModelFolder.at(path)):
            if any(path.glob("*.jsonl")):
                warn(f"{path} is not listed: it was renamed, or its {LABEL} is missing or damaged")
            continue
        users = [model for model, home in homes if folder.is_twin_of(home)]
        prices = [dict(model.price) for model in users if model.price]
        inventory = Inventory(folder, prices[0] if prices else last_price(folder))
        print(inventory.title())
        names = ", ".join(model.name for model in users) or "none in this config"
        for label, text in [("entries", names), *inventory.rows()]:
            print(f"  {label:<9}{text}")
        print()
        counts.append(inventory.count)
        spends.append(inventory.spent_usd)
    total = f"{one_line(str(config.store))}: {counted(sum(counts), 'answer')}"
    if known := [usd for usd in spends if usd is not None]:
        total += f", {'at least ' * (None in spends)}{dollars(fsum(known))} billed"
    print(total)
    return 0
