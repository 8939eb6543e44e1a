"""`heavy` as it is, beside peers whose models were made incremental by hand."""

from pathlib import Path

from bench.contenders.contender import Step
from bench.contenders.dbt import Dbt, Dbt2
from bench.contenders.headrace import Headrace
from bench.contenders.sqlmesh import DailySqlMesh
from bench.race import race
from bench.report import results_table, section
from bench.settings import Settings
from bench.targets import Target, judge
from bench.workload import Model
from bench.workloads.heavy import LATER_DAY, heavy

# The others are sums over all days, and a top 100 of those.
TIME_COLUMNS = {
    "stg_events": "ts",
    "user_events": "day",
    "daily_totals": "day",
    "daily_users": "day",
}


class DbtByHand(Dbt):
    """It is told which day is new, so that DuckDB opens no other."""

    def write_model(self, model: Model) -> None:
        super().write_model(model)
        if column := TIME_COLUMNS.get(model.name):
            file = f"models/{model.name}.sql"
            self.write_file(
                file,
                "{{ config(materialized='incremental', incremental_strategy='append') }}\n"
                f"from ({(self.folder / file).read_text()})\n"
                f"{{% if is_incremental() %}} where {column} >= '{LATER_DAY}' {{% endif %}}",
            )


class Dbt2ByHand(DbtByHand, Dbt2):
    pass


class SqlMeshByHand(DailySqlMesh):
    def write_model(self, model: Model) -> None:
        if column := TIME_COLUMNS.get(model.name):
            self.write_by_time(model, column)
        else:
            super().write_model(model)


def handwritten_case(folder: Path, settings: Settings) -> str:
    kinds = (Headrace, DbtByHand, Dbt2ByHand, SqlMeshByHand)
    entrants = settings.entrants(heavy(folder), kinds, is_slow=False)
    if not entrants:
        return "None of the chosen tools takes part."
    targets = {Step.FIRST: Target(), Step.ADDED: Target(speedup=5)}
    results = race(entrants, list(targets), compare=len(entrants) > 1)
    description = "`heavy`, then one more day, which the peers append with hand-written models."
    return section(description, results_table(results), list(judge(results, targets)))
