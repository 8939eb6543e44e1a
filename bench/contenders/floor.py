"""The floor: the same statements, one after another, each written to Parquet. See floor.cpp."""

import duckdb

from bench.contenders.contender import Contender, Rows, Step
from bench.references import replace_tables
from bench.timing import Command, Sample
from bench.workload import Model, literal
from tools.paths import BUILD


class Floor(Contender):
    """Remembers nothing, so it builds everything at every step."""

    name = "floor"
    store = "tables"

    def write_project(self) -> None:
        self._models = dict(self.workload.models_by_name)
        self._write_script()

    def write_model(self, model: Model) -> None:
        self._models[model.name] = model
        self._write_script()

    def _file(self, name: str) -> str:
        return literal(self.folder / self.store / f"{name}.parquet")

    def _relation(self, name: str) -> str | None:
        if not (model := self._models.get(name)):
            return None
        return self._subquery(model) if model.is_view else f"read_parquet({self._file(name)})"

    def _subquery(self, model: Model) -> str:
        return f"(\n{self.workload.translate(model, self._relation)}\n)"

    def _write_script(self) -> None:
        copies = [
            f"copy {self._subquery(model)} to {self._file(name)} "
            "(format parquet, compression snappy)"
            for name, model in self._models.items()
            if not model.is_view
        ]
        self.write_file("script.sql", ";\n".join([*self.workload.macros, *copies]))

    def command(self, step: Step) -> Command:
        return [BUILD / "bin" / "headrace_floor", "script.sql", self.store]

    def run(self, step: Step) -> Sample:
        (self.folder / self.store).mkdir(exist_ok=True)
        return super().run(step)

    def query(self, sql: str) -> Rows:
        with duckdb.connect() as database:
            return database.execute(replace_tables(sql, self._relation)).fetchall()
