"""Find the files that a user's own grader depends on, so that an edit to one scores again."""

import ast
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

from matchbox.core.bundle import PACKAGE
from matchbox.core.task import Task
from matchbox.pipeline.stage import SCRIPTS

_READS = ("open", "sqlite3.connect", "ctypes.dlopen", "subprocess.Popen")
_LISTS = ("os.listdir", "os.scandir")
_FILE_NAME = re.compile(r"(?:[\w.-]{0,99}/){0,9}[\w-]{1,99}\.[a-z]\w{1,7}")
_NOT_THE_USERS = tuple(
    f"{folder}/"
    for folder in (
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
        *(*site.getsitepackages(), site.getusersitepackages()),
        *(PACKAGE, SCRIPTS, "/proc", "/sys", "/dev"),
    )
)


class GraderFiles:
    """Notes what a task's own grader opens from now on. Other tasks have no such files."""

    def __init__(self, task: Task) -> None:
        named = re.fullmatch(r"(\w+)[\w.]*:\w+", task.options.get("grader", ""))
        self._package = named[1] if named else None
        self._opened: set[str] = set()
        self._written: set[str] = set()
        self._listed: set[str] = set()
        if named:
            sys.addaudithook(self._on_event)

    def read(self) -> list[Path]:
        """Its modules and its data. A file that it writes, such as a log or a cache, is neither."""
        modules = list(self._modules())
        named = (str(path) for module in modules for path in _files_named_in(module))
        data = {*self._opened, *named} - self._written
        return [*modules, *(path for path in self._own(data) if not path.is_dir())]

    def listed(self) -> list[Path]:
        return self._own(self._listed)

    def _own(self, names: set[str]) -> list[Path]:
        """An installed grader's own folder counts, and no other library's."""
        folders = tuple(getattr(sys.modules.get(self._package or ""), "__path__", ()))
        own = (n for n in names if n.startswith(folders) or not n.startswith(_NOT_THE_USERS))
        return [Path(name) for name in sorted(own) if not name.endswith(".pyc")]

    def _modules(self) -> Iterator[Path]:
        for name, module in list(sys.modules.items()) if self._package else ():
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and self._is_users(name, file):
                yield Path(file)

    def _is_users(self, module: str, file: str) -> bool:
        is_elsewhere = not file.startswith((*_NOT_THE_USERS, "<")) and module != "__main__"
        is_ours = module.partition(".")[0] == "matchbox"
        return not is_ours and (is_elsewhere or module.partition(".")[0] == self._package)

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if (event not in _READS and event not in _LISTS) or not self._called_by_user(event):
            return
        if event == "subprocess.Popen":
            words = [arguments[1]] if isinstance(arguments[1], str | Path) else arguments[1]
            parts = (part for word in words for part in (word, *str(word).split()))
            self._opened.update(os.path.abspath(p) for p in map(str, parts) if os.path.isfile(p))  # noqa: PTH100, PTH113
        elif isinstance(arguments[0], str | bytes | Path):
            name = str(Path(os.fsdecode(arguments[0])).absolute())
            writes = event == "open" and arguments[2] & os.O_ACCMODE != os.O_RDONLY
            files = self._listed if event in _LISTS else self._written if writes else self._opened
            files.add(name)

    def _called_by_user(self, event: str) -> bool:
        frame: FrameType | None = sys._getframe(2)
        if frame and event in _LISTS and "importlib" in frame.f_code.co_filename:
            return False  # a search for a module
        while frame:
            if self._is_users(frame.f_globals.get("__name__", ""), frame.f_code.co_filename):
                return True
            frame = frame.f_back
        return False


def _files_named_in(module: Path) -> Iterator[Path]:
    """Compiled libraries such as pyarrow open files unseen, so a path in the source counts too.

    So does the name of a file that is not there yet, since a check for one is not seen either.
    """
    if module.suffix != ".py" or not module.is_file():
        return
    for node in ast.walk(ast.parse(module.read_bytes())):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            with suppress(OSError, ValueError):
                places = (folder / node.value for folder in (Path.cwd(), module.parent))
                yield from (p for p in places if _FILE_NAME.fullmatch(node.value) or p.is_file())
