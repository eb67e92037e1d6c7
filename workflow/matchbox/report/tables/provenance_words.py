"""Where a row came from, in words."""

import json
import re

from matchbox.core.files import Json
from matchbox.scoring.ranking import Row

NONE_SENT, NOT_RECORDED = "none sent", "not recorded"
_RATES = {
    "input": "input",
    "cached_input": "cached input",
    "cache_write": "cache writes",
    "cache_write_1h": "one-hour cache writes",
    "output": "output",
}


def provenance(row: Row) -> dict[str, str]:
    """By label. Prompts are whole, and can hold line breaks. What cannot apply is left out."""
    known = row.provenance
    # We saw every request but an imported row's, so only there can something be unknown.
    absent = NOT_RECORDED if row.kind in ("imported", "people") else NONE_SENT
    series, served = known.get("series"), ", ".join(known["served_models"])
    judge = known.get("judge")
    times = dict.fromkeys(map(moment, filter(None, [known["first_answer"], known["last_answer"]])))
    of_a_model = {
        "Endpoint": known["endpoint"] or NOT_RECORDED,
        "API": known["api"],
        "Model asked": known["model"] or NOT_RECORDED,
        "Revision": known.get("revision"),
        "Models served": served or NOT_RECORDED,
        "Series": series and f"{series['name']}, step {series['step']:,.12g}",
        "Released": known.get("released"),
        "System prompt": known.get("system") or absent,
        "Parameters": parameters(known["params"]) or absent,
        "Worked examples": _examples(known),
        "Feedback": f"up to {known['feedback']} more tries" if known.get("feedback") else None,
        "Reprompt": "once, if a reply holds no answer" if known.get("reprompt") else None,
        "Tools": ", ".join(known.get("tools") or []) or None,
        "Most turns": known.get("max_turns"),
        "Price": _price(known.get("price")),
        "Answered": " to ".join(times) or NOT_RECORDED,
    }
    often = "once" if row.repeats == 1 else f"{row.repeats} times"
    asked = f"each asked {'up to ' * (row.total < row.items * row.repeats)}{often}"
    words = {
        "Imported from": known["imported_from"],
        **(of_a_model if row.is_model else {}),
        "People": known.get("people"),
        "Items": f"{row.part_of_set or f'{row.items:,}'} items from {known['source']}, {asked}",
        "Split": known.get("split"),
        "Left out": "\n".join(known.get("left_out") or []) or None,
        "Choices": "shuffled in each repeat" if known.get("shuffled") else None,
        "Protocol": known.get("protocol"),
        "Licence": known.get("licence"),
        "Citation": known.get("citation"),
        "Data version": known.get("data_version") or NOT_RECORDED,
        "Seed": known.get("seed"),
        "Prompt": _named(known["prompt"]),
        "Prompt text": known.get("prompt_template") or _why_no_text(known["prompt"]),
        "Pictures": _named(known["pictures"]) if known["pictures"] else absent,
        "Scoring rule": known["scoring"],
        "Judge": judge and f"{judge['name']} ({judge['model']}), for {judge['when']} answers",
        "Judge's system prompt": judge and judge.get("system"),
        "Judge's parameters": judge and (parameters(judge.get("params")) or None),
        "Items, SHA-256": known["items_sha256"],
        "Pictures, SHA-256": known["pictures_sha256"],
        "Prompt, SHA-256": known["prompt_sha256"],
        "Examples, SHA-256": known.get("examples_sha256"),
        "matchbox": known["matchbox_version"],
    }
    return {label: str(value) for label, value in words.items() if value is not None}


def moment(time: str) -> str:
    """To the minute, if it is in UTC. An imported time can have any form."""
    return re.sub(r"T(\d\d:\d\d):[\d.]+(?:\+00:00|Z)$", r" \1 UTC", time)


def _named(name: str | None) -> str:
    return NOT_RECORDED if name in (None, "unknown") else str(name)


def _examples(known: Json) -> str | None:
    if not known.get("shots"):
        return None
    return f"{known['shots']} ({known.get('examples') or NOT_RECORDED})"


def _why_no_text(prompt: str | None) -> str:
    if _named(prompt) == NOT_RECORDED:
        return NOT_RECORDED
    return f"that of the {prompt} prompt, which is not among the files that were imported"


def parameters(params: Json | None) -> str:
    given = sorted((params or {}).items())
    return ", ".join(f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in given)


def _price(price: Json | None) -> str | None:
    if not price:
        return None
    # A rate is a setting, so it is given as it was set and not rounded.
    rates = [
        f"${price[key]:g} {noun}" for key, noun in _RATES.items() if price.get(key) is not None
    ]
    origin = [
        f"{word} {price[key]}"
        for word, key in (("from", "source"), ("on", "date"))
        if price.get(key)
    ]
    return " ".join([f"{', '.join(rates)}, per million tokens{',' * bool(origin)}", *origin])
