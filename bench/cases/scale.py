"""Headrace against itself, with ten times as much of one thing."""

from collections.abc import Callable, Mapping
from pathlib import Path

from bench.contenders.contender import Contender, Step
from bench.contenders.headrace import Headrace
from bench.race import Results, prepare, race, timed
from bench.report import at_most, results_table, section
from bench.settings import Settings
from bench.timing import median_seconds
from bench.workload import Workload
from bench.workloads.heavy import heavy
from bench.workloads.wide import wide

FACTORS = (1, 10)
PROPORTIONAL = 12.0
NEARLY_CONSTANT = 1.5
PAST_RUNS = 30


def _report(description: str, results: Results, limits: Mapping[Step, float]) -> str:
    verdicts = []
    for step, limit in limits.items():
        small, large = map(median_seconds, results.samples[step].values())
        verdicts.append(at_most(f"{step.value}: time at ten times the size", large / small, limit))
    return section(description, results_table(results, by_workload=True), verdicts)


def _race_sizes(
    workload: Callable[[int], Workload], limits: Mapping[Step, float], settings: Settings
) -> Results:
    sizes: list[Contender] = [Headrace(workload(factor)) for factor in FACTORS]
    return race(dict.fromkeys(sizes, settings.repeats), list(limits), compare=False)


def data_case(folder: Path, settings: Settings) -> str:
    def workload(factor: int) -> Workload:
        return heavy(folder / f"{factor}-million-rows", factor * 1_000_000, later_rows=30_000)

    limits = {Step.FIRST: PROPORTIONAL, Step.ADDED: NEARLY_CONSTANT}
    description = "`heavy` with 1 and 10 million events; then 30,000 more."
    return _report(description, _race_sizes(workload, limits, settings), limits)


def models_case(folder: Path, settings: Settings) -> str:
    def workload(factor: int) -> Workload:
        return wide(folder / f"{factor * 200}-models", factor * 200)

    limits = dict.fromkeys((Step.FIRST, Step.UNCHANGED, Step.EDITED), PROPORTIONAL)
    description = "`wide` with 200 and 2,000 models."
    return _report(description, _race_sizes(workload, limits, settings), limits)


def files_case(folder: Path, settings: Settings) -> str:
    def workload(factor: int) -> Workload:
        files = factor * 200
        return heavy(folder / f"{files}-files", rows=files * 500, days=files)

    limits = dict.fromkeys((Step.FIRST, Step.UNCHANGED, Step.ADDED), PROPORTIONAL)
    description = "`heavy` with 200 and 2,000 files of 500 events; then one more file."
    return _report(description, _race_sizes(workload, limits, settings), limits)


def _with_history(folder: Path, runs: int) -> Headrace:
    headrace = Headrace(wide(folder / f"{runs}-past-runs", 200))
    for edit in range(runs):
        prepare(headrace, Step.EDITED, edit)
        headrace.output("refresh")
    return headrace


def runs_case(folder: Path, settings: Settings) -> str:
    histories = [_with_history(folder, factor * PAST_RUNS) for factor in FACTORS]
    limits = dict.fromkeys((Step.EDITED, Step.UNCHANGED), NEARLY_CONSTANT)
    results = Results()
    first_unused_edit = max(FACTORS) * PAST_RUNS
    for repeat in range(settings.repeats):
        for step in limits:
            for headrace in histories:
                prepare(headrace, step, first_unused_edit + repeat)
                results.samples[step][headrace].append(timed(headrace, step))
    description = (
        f"`wide` with 200 models, after {PAST_RUNS} and {PAST_RUNS * 10} runs of one edit."
    )
    return _report(description, results, limits)
