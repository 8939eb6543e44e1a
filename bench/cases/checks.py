"""A large model with five checks, beside the same model with none."""

from dataclasses import replace
from pathlib import Path

from bench.contenders.contender import Contender, Step
from bench.contenders.headrace import Headrace
from bench.race import race
from bench.report import at_most, results_table, section
from bench.settings import Settings
from bench.timing import median_seconds
from bench.workload import Model
from bench.workloads.heavy import heavy

MOST = 1.2
STEPS = [Step.FIRST, Step.ADDED, Step.REPLACED]
HEADER = """/* headrace
columns:
  event_id: {not_null: true, unique: true}
  kind: {values: [view, click, cart, buy]}
  cents: {min: 0}
  user_id: {references: stg_users.user_id}
*/
"""


class Plain(Headrace):
    name = "no-checks"


class Checked(Headrace):
    name = "five-checks"

    def write_model(self, model: Model) -> None:
        header = HEADER if model.name == "stg_events" else ""
        super().write_model(replace(model, sql=header + model.sql))


def checks_case(folder: Path, settings: Settings, rows: int = 10_000_000) -> str:
    whole = heavy(folder, rows)
    workload = replace(
        whole, models=[each for each in whole.models if each.name.startswith("stg_")]
    )
    projects: list[Contender] = [Plain(workload), Checked(workload)]
    results = race(dict.fromkeys(projects, settings.repeats), STEPS, compare=True)
    verdicts = []
    for step in STEPS:
        plain, checked = map(median_seconds, results.samples[step].values())
        verdicts.append(
            at_most(f"{step.value}: time with checks over time without", checked / plain, MOST)
        )
    description = (
        "The staging models of `heavy` alone. The events have `not_null`, `unique`, `values`, "
        "`min` and `references`, or no check; then one day is added, and one is replaced."
    )
    return section(description, results_table(results), verdicts)
