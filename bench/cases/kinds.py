"""Interval, merge and history models, beside what users of the peers would write for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from bench.contenders.contender import Contender, Step
from bench.contenders.dbt import Dbt, Dbt2
from bench.contenders.headrace import Headrace
from bench.contenders.sqlmesh import DailySqlMesh
from bench.race import race
from bench.report import results_table, section
from bench.settings import Settings
from bench.targets import Target, judge
from bench.timing import BenchmarkError, Command
from bench.workload import Model, Source, Workload, draw, generate, literal
from bench.workloads.heavy import heavy

ACCOUNTS = 1_000_000
LATEST = (
    "select id, plan, cents from raw.accounts where load = (select max(load) from raw.accounts)"
)
TARGETS = {Step.FIRST: Target(), Step.ADDED: Target(speedup=5)}


@dataclass(frozen=True)
class Kind:
    description: str
    header: str
    dbt_file: str
    # Around the model's SQL.
    dbt_text: str
    # None is by time.
    sqlmesh_kind: str | None
    # Must give the same answer on every tool.
    summary: str


INTERVAL = Kind(
    "Distinct users by day and kind over the 10 million events of `heavy`; then one more day. "
    "dbt appends the days after its last, and so would miss late rows.",
    "{kind: interval, grain: day, by: day, inputs: {raw.events: {time_column: ts}}}",
    "models/result.sql",
    "{{ config(materialized='incremental', incremental_strategy='append') }}\nfrom (SQL)\n"
    "{% if is_incremental() %} where day > (select max(day) from {{ this }}) {% endif %}",
    None,
    "select count(*), sum(users)::bigint from result",
)
MERGE = Kind(
    "A million accounts; then a batch that changes every hundredth.",
    "{kind: merge, key: id}",
    "models/result.sql",
    "{{ config(materialized='incremental', unique_key='id') }}\nSQL",
    "INCREMENTAL_BY_UNIQUE_KEY (unique_key id)",
    "select count(*), sum(cents)::bigint from result",
)
HISTORY = Kind(
    "A million accounts; then all of them again, with every hundredth changed.",
    "{kind: history, key: id}",
    "snapshots/result.sql",
    "{% snapshot result %}{{ config(unique_key='id', strategy='check', check_cols='all') }}\n"
    "SQL\n{% endsnapshot %}",
    "SCD_TYPE_2_BY_COLUMN (unique_key id, columns [plan, cents])",
    MERGE.summary,
)


def _accounts(folder: Path, later_filter: str) -> Workload:
    def write(data: Path, later: Path) -> None:
        for load, (place, condition) in enumerate([(data, "true"), (later, later_filter)]):
            rows = f"""
                select {load} as load, id, 'plan ' || {draw("id", 1)} % 5 as plan,
                    ({draw("id", 2)} % 20000)::bigint + if(id % 100 = 0, {load}, 0) as cents
                from range({ACCOUNTS}) as ids(id) where {condition}"""
            duckdb.execute(f"copy ({rows}) to {literal(place / f'{load}.parquet')}")

    generate(folder, __file__, write)
    sources = {"raw.accounts": Source(folder / "data" / "*.parquet")}
    return Workload(folder, sources, [Model("result", LATEST)])


def _contenders(kind: Kind) -> Sequence[type[Contender]]:
    class Ours(Headrace):
        def write_model(self, model: Model) -> None:
            super().write_model(replace(model, sql=f"/* headrace\n{kind.header}\n*/\n{model.sql}"))

    class Theirs(Dbt):
        def write_model(self, model: Model) -> None:
            sql = self.workload.translate(model, lambda _: None)
            self.write_file(kind.dbt_file, kind.dbt_text.replace("SQL", sql))

        def command(self, step: Step) -> Command:
            program, _, *options = super().command(Step.FIRST)
            return [program, "snapshot" if kind is HISTORY else "run", *options]

    class Theirs2(Theirs, Dbt2):
        pass

    class Theirs3(DailySqlMesh):
        def write_model(self, model: Model) -> None:
            if kind.sqlmesh_kind:
                self.write_kind(model, kind.sqlmesh_kind)
            else:
                self.write_by_time(model, "day")

    return Ours, Theirs, Theirs2, Theirs3


def _compare(kind: Kind, workload: Workload, settings: Settings) -> str:
    entrants = settings.entrants(workload, _contenders(kind), is_slow=False)
    if not entrants:
        return "None of the chosen tools takes part."
    results = race(entrants, list(TARGETS), compare=False)
    if len(answers := {each.query(kind.summary)[0] for each in entrants}) > 1:
        raise BenchmarkError(f"the totals differ: {answers}")
    return section(kind.description, results_table(results), list(judge(results, TARGETS)))


def interval_case(folder: Path, settings: Settings) -> str:
    sql = "select ts::date as day, kind, count(distinct user_id) users from raw.events group by all"
    return _compare(INTERVAL, replace(heavy(folder), models=[Model("result", sql)]), settings)


def merge_case(folder: Path, settings: Settings) -> str:
    return _compare(MERGE, _accounts(folder, "id % 100 = 0"), settings)


def history_case(folder: Path, settings: Settings) -> str:
    return _compare(HISTORY, _accounts(folder, "true"), settings)
