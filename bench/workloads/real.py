"""The example project on nycflights13. The last day of flights arrives later."""

import re
from collections.abc import Mapping
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import yaml

from bench.workload import Model, Source, Workload, generate
from tools import flights

HEADER = re.compile(r"/\* headrace\n(.*?)\*/\n", re.DOTALL)
CHECK_KEYS = ("columns", "checks", "on_violation")


def _model(file: Path, variables: Mapping[str, int]) -> Model:
    _, header, sql = HEADER.split(file.read_text(), maxsplit=1)
    sql = re.sub(r"\$(\w+)", lambda use: str(variables[use[1]]), sql)
    return Model(file.stem, sql, is_view=yaml.safe_load(header).get("kind") == "view")


def _source(folder: Path, declared: str | dict[str, Any]) -> Source:
    if isinstance(declared, str):
        return Source(folder / declared)
    return Source(folder / declared["path"], declared["columns"])


def _write_without_checks(project: Path) -> None:
    """The peers run no checks, and all must give the same rows."""
    flights.copy_definition(project)
    for file in project.glob("models/**/*.sql"):
        _, header, sql = HEADER.split(file.read_text(), maxsplit=1)
        keys = {
            key: value for key, value in yaml.safe_load(header).items() if key not in CHECK_KEYS
        }
        file.write_text(f"/* headrace\n{yaml.safe_dump(keys)}*/\n{sql}")


def describe(folder: Path) -> Workload:
    """The example's models over the data already in `folder`, its vars filled in."""
    settings = yaml.safe_load((flights.EXAMPLE / "headrace.yaml").read_text())
    raw = settings["sources"]["raw"]
    sources = {f"raw.{name}": _source(folder, declared) for name, declared in raw.items()}
    sources |= {seed.stem: Source(seed) for seed in flights.EXAMPLE.glob("seeds/*.csv")}
    files = sorted(flights.EXAMPLE.glob("models/**/*.sql"))
    models = {file.stem: _model(file, settings["vars"]) for file in files}
    graph = {name: sorted(model.inputs & models.keys()) for name, model in models.items()}
    macros = [file.read_text() for file in sorted(flights.EXAMPLE.glob("macros/*.sql"))]
    return Workload(
        folder,
        sources,
        [models[name] for name in TopologicalSorter(graph).static_order()],
        macros=[re.sub(r"--.*", "", macro).strip().removesuffix(";") for macro in macros],
        write_project=_write_without_checks,
    )


def real(folder: Path) -> Workload:
    generate(folder, flights.__file__, flights.write_data)
    return describe(folder)
