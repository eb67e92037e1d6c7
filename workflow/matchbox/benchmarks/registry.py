"""The packages that hold benchmarks. To add one, name it here."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from matchbox.benchmarks import interface

PACKAGES = ["mathsticks", "dataset"]


def module_name(package: str, role: str) -> str:
    return f"{__package__}.{package}.{role}"


def has(package: str, role: str) -> bool:
    return find_spec(module_name(package, role)) is not None


def planning(package: str) -> "interface.Planning":
    return cast("interface.Planning", import_module(module_name(package, "planning")))


def items(package: str) -> "interface.Items":
    return cast("interface.Items", import_module(module_name(package, "items")))


def grading(package: str) -> "interface.Grading":
    return cast("interface.Grading", import_module(module_name(package, "grading")))


def judging(package: str) -> "interface.Judging":
    return cast("interface.Judging", grading(package))


def examples(package: str) -> "interface.Examples":
    return cast("interface.Examples", import_module(module_name(package, "examples")))


def follow_ups(package: str) -> "interface.FollowUpWords":
    return cast("interface.FollowUpWords", import_module(module_name(package, "feedback")))


def baselines(package: str) -> "interface.Baselines":
    return cast("interface.Baselines", import_module(module_name(package, "baselines")))


def views(package: str) -> "interface.Views":
    return cast("interface.Views", import_module(module_name(package, "views")))
