"""The columns of an export, plain or as a trainer wants them."""

import json
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import format_moves
from matchbox.benchmarks.mathsticks.board.slices import KEY_SLICES
from matchbox.benchmarks.mathsticks.pictures.drawing import render_png
from matchbox.benchmarks.mathsticks.prompts import fill, own_template
from matchbox.core.files import Json

Format = Literal["plain", "trl", "verl"]

_PICTURE = pa.struct({"bytes": pa.binary(), "path": pa.string()})
_CHAT = pa.list_(pa.struct({"role": pa.string(), "content": pa.string()}))
_RULES = {"regime": pa.string(), "max_moves": pa.int8()}
_VERL = {
    "data_source": pa.string(),
    "reward_model": pa.struct({"style": pa.string(), "ground_truth": pa.string()}),
    "extra_info": pa.struct(_RULES),
}
# `datasets` infers the other columns. Without the mode, it would hand out palette indices.
_FEATURES = {"image": {"_type": "Image", "mode": "RGB"}}


@dataclass(frozen=True)
class Layout:
    format: Format
    regime: str
    max_moves: int

    @property
    def _picture_column(self) -> dict[str, pa.DataType]:
        """A trainer shows the model whatever picture a row has."""
        if self.format != "plain" and self.regime == "symbolic":
            return {}
        return {"images": pa.list_(_PICTURE)} if self.format == "verl" else {"image": _PICTURE}

    def schema(self) -> pa.Schema:
        columns = {
            "id": pa.string(),
            "level": pa.int8(),
            "problem": pa.string(),
            **self._picture_column,
            "prompt": pa.string() if self.format == "plain" else _CHAT,
            **dict.fromkeys(KEY_SLICES, pa.string()),
            "solutions": pa.list_(pa.string()),
            "solution_moves": pa.list_(pa.string()),
            **_RULES,
            **(_VERL if self.format == "verl" else {}),
        }
        features = {name: feature for name, feature in _FEATURES.items() if name in columns}
        return pa.schema(columns, {"huggingface": json.dumps({"info": {"features": features}})})

    def row(self, equation: str) -> Json:
        """Every format's columns. The schema picks among them."""
        puzzle = Puzzle.from_equation(equation, max_moves=self.max_moves)
        picture = {"bytes": render_png(equation)} if self._picture_column else None
        marker = "<image>" if "images" in self._picture_column else ""
        prompt = marker + fill(own_template(self.regime, self.max_moves), equation)
        rules = {"regime": self.regime, "max_moves": self.max_moves}
        return {
            **puzzle.slices(),
            "id": puzzle.id,
            "level": puzzle.level,
            "problem": equation,
            "image": picture,
            "images": [picture],
            "prompt": prompt if self.format == "plain" else [{"role": "user", "content": prompt}],
            "solutions": [solution.equation for solution in puzzle.solutions],
            "solution_moves": [format_moves(solution.moves) for solution in puzzle.solutions],
            **rules,
            "data_source": "mathsticks",
            "reward_model": {"style": "rule", "ground_truth": equation},
            "extra_info": rules,
        }
