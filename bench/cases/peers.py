"""Headrace beside the peers and the floor."""

from collections.abc import Mapping
from pathlib import Path

from bench.contenders.contender import Step
from bench.contenders.dbt import Dbt, Dbt2
from bench.contenders.headrace import Headrace
from bench.race import race
from bench.report import MIB, results_table, section
from bench.settings import CONTENDERS, Settings
from bench.targets import Target, judge
from bench.workload import Workload
from bench.workloads.heavy import heavy
from bench.workloads.real import real
from bench.workloads.tpch import tpch
from bench.workloads.wide import wide

SLOW_FROM_MODELS = 1_000


def _compare(
    description: str, workload: Workload, targets: Mapping[Step, Target], settings: Settings
) -> str:
    builds = Step.CHECK not in targets
    is_slow = len(workload.models) >= SLOW_FROM_MODELS
    kinds = CONTENDERS if builds else (Headrace, Dbt, Dbt2)
    entrants = settings.entrants(workload, kinds, is_slow=is_slow)
    if not entrants:
        return "None of the chosen tools takes part."
    compare = builds and len(entrants) > 1
    results = race(entrants, list(targets), compare=compare)
    if compare:
        description += " All built the same rows at every step."
    if len(set(entrants.values())) > 1:
        description += f" The peers are slow here, so their repeats are {settings.slow_repeats}."
    return section(description, results_table(results), list(judge(results, targets)))


def wide_case(size: int, folder: Path, settings: Settings) -> str:
    targets = {
        Step.FIRST: Target(speedup=20, speedup_over_native=2, times_floor=1.25),
        Step.UNCHANGED: Target(speedup=100),
        Step.EDITED: Target(speedup=50),
    }
    description = f"{size:,} models in layers, over sources of 1,000 rows."
    return _compare(description, wide(folder, size), targets, settings)


def heavy_case(suffix: str, folder: Path, settings: Settings) -> str:
    targets = {
        Step.FIRST: Target(speedup=2, times_floor=1.2, within_peers_memory=True),
        Step.ADDED: Target(speedup=20),
    }
    if suffix == "parquet":
        targets |= dict.fromkeys((Step.REPLACED, Step.REMOVED), Target(speedup=20))
    description = (
        f"10 million events in 30 daily .{suffix} files, and 100,000 users; "
        "then changes of one day, for which the peers rebuild."
    )
    return _compare(description, heavy(folder, suffix=suffix), targets, settings)


def tpch_case(folder: Path, settings: Settings) -> str:
    targets = {Step.FIRST: Target(speedup=2), Step.ADDED: Target(speedup_over_own_first_build=3)}
    description = "The 22 queries of TPC-H at scale 1; then the last 1 percent of the orders."
    return _compare(description, tpch(folder), targets, settings)


def real_case(folder: Path, settings: Settings) -> str:
    targets = {Step.FIRST: Target(speedup=2), Step.ADDED: Target()}
    description = "The example project on 364 days of flights; then one more day."
    return _compare(description, real(folder), targets, settings)


def check_case(folder: Path, settings: Settings) -> str:
    targets = {Step.CHECK: Target(speedup=20, max_bytes=150 * MIB)}
    description = "`headrace check` and `dbt compile` on 10,000 models, with no caches."
    return _compare(description, wide(folder, 10_000), targets, settings)
