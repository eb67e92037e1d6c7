"""An answer with all its parts. Reading drops none of them; comparing decides which matter."""

from dataclasses import dataclass
from typing import Literal

from matchbox.graders.maths.read.units import Unit
from matchbox.graders.maths.tree import Node

# What stands left of the first "=": a name (f(n), |G|), something that a problem could have asked
# for (a + b), or one side of an equation that is itself the answer (x² + y², 2x).
Left = Literal["name", "description", "side"]

COLLECTIONS = ("set", "list", "alternatives")


@dataclass(frozen=True)
class Claim:
    """As in "(b) the least speed is v = 2·3 = 6 km/h north, for n > 1"."""

    value: Node  # 6
    unit: Unit | None = None  # km/h
    nouns: tuple[str, ...] = ()  # north
    words: tuple[str, ...] = ()  # least speed, and any remark
    tag: str = ""  # b
    names: tuple[Node, ...] = ()  # v
    left: Left = "name"
    restatements: tuple["Claim", ...] = ()  # 2·3
    approximations: tuple["Claim", ...] = ()  # what follows a ≈
    is_approximate: bool = False  # the value itself follows a ≈
    condition: Node | None = None  # n > 1
    definitions: tuple[Node, ...] = ()  # the equations after "where"
    # Several values whose other parts differ, as in x = 1, y = 2. `value` lists their values.
    members: tuple["Claim", ...] = ()

    @property
    def is_tuple(self) -> bool:
        return self.value.kind == "brackets" and len(self.value.args) > 1

    @property
    def is_plural(self) -> bool:
        return self.value.kind in COLLECTIONS or self.is_tuple
