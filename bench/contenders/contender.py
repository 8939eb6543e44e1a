"""What the benchmarks ask of every program that builds a workload."""

import shutil
from abc import ABC, abstractmethod
from enum import Enum
from pathlib import Path
from typing import Any

from bench.timing import Command, Sample, measure
from bench.workload import Model, Workload

Rows = list[tuple[Any, ...]]


class Step(Enum):
    CHECK = "check from cold"
    FIRST = "first build"
    UNCHANGED = "nothing changed"
    EDITED = "one leaf edited"
    ADDED = "new data"
    REPLACED = "a file replaced"
    REMOVED = "a file removed"

    @property
    def changes_data(self) -> bool:
        return self in (Step.ADDED, Step.REPLACED, Step.REMOVED)


class Contender(ABC):
    """Creating one writes its project, in a folder of its own beside the workload's data."""

    name: str
    # Paths within the project: where it keeps its tables, and what else it remembers between runs.
    store: str
    caches: tuple[str, ...] = ()

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.folder = workload.folder / self.name
        _remove(self.folder)
        self.folder.mkdir()
        self.write_project()

    @abstractmethod
    def write_project(self) -> None: ...

    @abstractmethod
    def write_model(self, model: Model) -> None: ...

    @abstractmethod
    def command(self, step: Step) -> Command:
        """The fastest command that gives the right tables after `step`."""

    @abstractmethod
    def query(self, sql: str) -> Rows:
        """Runs `sql`, which names models bare, on the tables last built."""

    def variables(self) -> dict[str, str]:
        return {}

    def run(self, step: Step) -> Sample:
        return measure(self.command(step), self.folder, self.variables())

    def reset(self) -> None:
        """Forgets every earlier run."""
        for name in (self.store, *self.caches):
            _remove(self.folder / name)

    def stored_bytes(self) -> int:
        store = self.folder / self.store
        return sum(path.stat().st_size for path in (store, *store.rglob("*")) if path.is_file())

    def write_file(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)

    def write_models(self) -> None:
        for model in self.workload.models:
            self.write_model(model)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
