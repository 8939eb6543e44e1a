"""A workload: files of data and the SQL over them, in terms that no one tool owns."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import duckdb

from bench.references import references, replace_tables
from tools.cache import digest, once

SEED = 1


def draw(row: str, column: int) -> str:
    """SQL for a seeded random whole number, independent for each value of `row` and `column`."""
    return f"hash((({row}) * 16 + {column}) * 1024 + {SEED})"


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


@dataclass(frozen=True)
class Source:
    pattern: Path
    column_types: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def reader(self) -> str:
        """The fastest table function that reads these files.

        It spells out a CSV file's columns: to detect them in each file costs more than the read.
        """
        if self.pattern.suffix == ".parquet":
            return f"read_parquet({literal(self.pattern)})"
        first = min(self.pattern.parent.glob(self.pattern.name))
        detected = duckdb.execute(f"describe from {literal(first)}").fetchall()
        columns = {name: self.column_types.get(name, kind) for name, kind, *_ in detected}
        options = f"auto_detect = false, header = true, columns = {columns}"
        return f"read_csv({literal(self.pattern)}, {options})"


@dataclass(frozen=True)
class Model:
    name: str
    sql: str
    is_view: bool = False

    @property
    def inputs(self) -> set[str]:
        return {reference.name for reference in references(self.sql)}


@dataclass(frozen=True)
class Workload:
    """Its data is in `folder`/data; files that arrive afterwards wait in `folder`/later."""

    folder: Path
    sources: Mapping[str, Source]  # By the name that models use, such as `raw.events`.
    models: Sequence[Model]  # Upstream first.
    macros: Sequence[str] = ()
    # Gives a leaf model a different answer for each number; 0 is the one in `models`.
    edit_leaf: Callable[[int], Model] | None = None
    # Writes a Headrace project, in place of one generated from `sources` and `models`.
    write_project: Callable[[Path], None] | None = None

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @cached_property
    def models_by_name(self) -> dict[str, Model]:
        return {model.name: model for model in self.models}

    def _arrivals(self) -> dict[Path, Path]:
        later = self.folder / "later"
        return {file: self.data / file.relative_to(later) for file in later.rglob("*.*")}

    def add_later_files(self) -> None:
        for waiting, arrived in self._arrivals().items():
            shutil.copyfile(waiting, arrived)

    def _set_aside(self, position: int) -> tuple[Path, Path]:
        """A file of the source that grows, and the place where its first state waits."""
        growing = next(iter(self._arrivals().values())).parent
        aside = self.folder / "aside" / growing.name
        aside.mkdir(parents=True, exist_ok=True)
        name = sorted({file.name for place in (growing, aside) for file in place.iterdir()})[
            position
        ]
        if not (aside / name).exists():
            (growing / name).rename(aside / name)
        return growing / name, aside / name

    def replace_second_file(self) -> None:
        file, original = self._set_aside(1)
        duckdb.execute(f"copy (from {literal(original)} offset 100) to {literal(file)}")

    def remove_first_file(self) -> None:
        self._set_aside(0)

    def restore_files(self) -> None:
        for arrived in self._arrivals().values():
            arrived.unlink(missing_ok=True)
        for original in list((self.folder / "aside").glob("*/*")):
            original.replace(self.data / original.parent.name / original.name)

    def readers_of_later_files(self) -> list[str]:
        arrivals = self._arrivals().values()
        growing = {
            name
            for name, source in self.sources.items()
            if any(file.parent == source.pattern.parent for file in arrivals)
        }
        return [model.name for model in self.models if model.inputs & growing]

    def translate(self, model: Model, name_model: Callable[[str], str | None]) -> str:
        """The model's SQL for a tool that reads the files itself and names models its own way."""

        def replacement(name: str) -> str | None:
            if name in self.sources:
                return self.sources[name].reader
            return name_model(name) if name in self.models_by_name else None

        return replace_tables(model.sql, replacement)


def generate(folder: Path, generator_file: str, write: Callable[[Path, Path], None]) -> None:
    """Calls `write(data, later)`, unless the same generator's files were kept in `folder`."""

    def start_afresh() -> None:
        for name in ("data", "later"):
            shutil.rmtree(folder / name, ignore_errors=True)
            (folder / name).mkdir()
        write(folder / "data", folder / "later")

    once(folder, "data", digest(Path(generator_file)), start_afresh)
