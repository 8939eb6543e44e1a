"""Headrace against itself: what a change costs beside the first one, or beside full work."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import median

import duckdb

from bench.contenders.contender import Step
from bench.contenders.headrace import Headrace
from bench.race import prepare, timed
from bench.report import at_least, at_most, section, table
from bench.settings import Settings
from bench.timing import measure
from bench.workload import literal
from bench.workloads.heavy import heavy
from bench.workloads.tpch import tpch

APPENDS = 300
# A median over that many appends takes in the compactions among them.
WINDOW = 31


def appends_case(folder: Path, settings: Settings) -> str:
    del settings
    workload = heavy(folder, rows=(30 + APPENDS + WINDOW) * 30_000, days=30 + APPENDS + WINDOW)
    headrace = Headrace(workload)
    waiting = folder / "waiting"
    waiting.mkdir()
    files = sorted((folder / "data" / "events").iterdir())[30:]
    for file in files:
        file.rename(waiting / file.name)
    headrace.output("refresh")
    seconds = []
    for file in files:
        (waiting / file.name).rename(file)
        seconds.append(headrace.run(Step.ADDED).seconds)
    waiting.rmdir()
    spans = {"first": seconds[:WINDOW], "last": seconds[-WINDOW:]}
    rows = [
        [f"The {name} {WINDOW}", *(f"{1000 * each:.0f} ms" for each in (median(span), max(span)))]
        for name, span in spans.items()
    ]
    ratio = median(spans["last"]) / median(spans["first"])
    return section(
        f"`heavy` with 30 days of 30,000 events; then {len(files)} more, each with a refresh.",
        table(["Appends", "Median", "Slowest"], rows),
        [at_most(f"a day's time after {APPENDS} appends", ratio, 1.5)],
    )


def models_case(folder: Path, settings: Settings) -> str:
    headrace = Headrace(tpch(folder))
    seconds: dict[str, dict[Step, list[float]]] = defaultdict(lambda: defaultdict(list))
    actions = {}
    for _ in range(settings.repeats):
        for step in (Step.FIRST, Step.ADDED):
            prepare(headrace, step)
            # On one thread, models take turns, and each has its own time.
            for model in json.loads(headrace.output("refresh", "--json", "--threads", "1"))[
                "models"
            ]:
                seconds[model["name"]][step].append(model["seconds"])
                actions[model["name"]] = model["action"]
    times = {
        name: (median(each[Step.FIRST]), median(each[Step.ADDED]))
        for name, each in sorted(seconds.items())
    }
    rows = [
        [name, f"{1000 * full:.0f} ms", f"{1000 * update:.0f} ms", actions[name]]
        for name, (full, update) in times.items()
    ]
    worst = max(times, key=lambda name: times[name][1] / times[name][0])
    return section(
        "Each model of `tpch` on one thread: its first build, and its update for new orders.",
        table(["Model", "First build", "Update", "Action"], rows),
        [at_most(f"{worst}, the worst: update over build", times[worst][1] / times[worst][0], 1.1)],
    )


def _edit(file: Path, assignment: str) -> None:
    duckdb.execute(
        f"copy (select * replace ({assignment}) from {literal(file)}) to {literal(file)}"
    )


def rows_case(folder: Path, settings: Settings) -> str:
    headrace = Headrace(heavy(folder, days=1))
    events = next((folder / "data" / "events").iterdir())
    users = folder / "data" / "users.parquet"
    edits = {
        "10 events, side by side": (events, "cents + (event_id // 10 = 4321)::int as cents"),
        "1,000 events, scattered": (events, "cents + (event_id % 10000 = 7)::int as cents"),
        "1 user": (users, "if(user_id = 7, plan || '+', plan) as plan"),
        "100 users": (users, "if(user_id % 1000 = 7, plan || '+', plan) as plan"),
    }
    seconds: dict[str, list[float]] = defaultdict(list)
    for _ in range(settings.repeats):
        headrace.reset()
        timed(headrace, Step.FIRST)
        for name, (file, assignment) in edits.items():
            _edit(file, assignment)
            seconds[name].append(timed(headrace, Step.REPLACED).seconds)
        everything = headrace.command_line("refresh", "--everything")
        seconds["--everything"].append(measure(everything, headrace.folder, {}).seconds)
    full = median(seconds["--everything"])
    return section(
        "`heavy` with all events in one file; then that file or the users' is saved with edits.",
        table(
            ["Edit", "Refresh"], [[name, f"{median(each):.2f} s"] for name, each in seconds.items()]
        ),
        [
            at_least(f"{name}: speed over full work", full / median(seconds[name]), 1)
            for name in edits
        ],
    )
