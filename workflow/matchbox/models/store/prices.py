"""The price that a folder was last bought at, so that its spend can be told without a config."""

from collections.abc import Mapping

from matchbox.config.model import Price
from matchbox.core.files import read_json, write_json
from matchbox.models.store.keys import ModelFolder

_FILE = "price.json"


def last_price(folder: ModelFolder) -> Mapping[str, float] | None:
    try:
        return dict(Price.model_validate(read_json(folder.path / _FILE)))
    except (OSError, ValueError):
        return None


def keep_price(folder: ModelFolder, price: Mapping[str, float]) -> None:
    if price != last_price(folder):
        write_json(folder.path / _FILE, price)
