"""SQLMesh. It runs without sqlglot's compiled accelerator, with which it fails on import."""

import yaml

from bench.contenders.contender import Step
from bench.contenders.peer import SCHEMA, Peer
from bench.timing import Command
from bench.workload import Model
from bench.workloads.heavy import LATER_DAY


class SqlMesh(Peer):
    name = "sqlmesh"
    caches = (".cache", "logs")

    def write_project(self) -> None:
        config = {
            "gateways": {"local": {"connection": {"type": "duckdb", "database": self.store}}},
            "default_gateway": "local",
            "model_defaults": {"dialect": "duckdb"},
            "disable_anonymized_analytics": True,
            "before_all": self.repeatable_macros(),
        }
        self.write_file("config.yaml", yaml.safe_dump(config))
        self.write_models()

    def write_model(self, model: Model) -> None:
        self.write_kind(model, "VIEW" if model.is_view else "FULL")

    def write_kind(self, model: Model, kind: str, around: str = "SQL") -> None:
        sql = self.workload.translate(model, lambda name: f"{SCHEMA}.{name}")
        header = f"MODEL (name {SCHEMA}.{model.name}, kind {kind}, start '2026-01-01');"
        self.write_file(f"models/{model.name}.sql", f"{header}\n{around.replace('SQL', sql)}\n")

    def command(self, step: Step) -> Command:
        plan = [
            "plan",
            "--auto-apply",
            "--no-prompts",
            "--skip-tests",
            "--skip-linter",
            "--no-diff",
        ]
        if step.changes_data:
            # `sqlmesh run` follows its cron, and would not notice the new files.
            for name in self.workload.readers_of_later_files():
                plan += ["--restate-model", f"{SCHEMA}.{name}"]
        return [self.programs / "sqlmesh", *plan]


class DailySqlMesh(SqlMesh):
    """Builds up to the later day of `heavy`, and then runs a day later, as its cron would."""

    def write_by_time(self, model: Model, column: str) -> None:
        window = f"select * from (SQL) as t where {column} between @start_ts and @end_ts"
        self.write_kind(model, f"INCREMENTAL_BY_TIME_RANGE (time_column {column})", window)

    def command(self, step: Step) -> Command:
        if step is Step.FIRST:
            return [*super().command(step), "--execution-time", str(LATER_DAY)]
        return [self.programs / "sqlmesh", "run", "--end", str(LATER_DAY)]
