"""A build over data four times the size of the memory limit."""

from pathlib import Path

import duckdb

from bench.contenders.contender import Step
from bench.contenders.floor import Floor
from bench.contenders.headrace import Headrace
from bench.report import TIMING_COLUMNS, memory_within, section, size, table, timing_cells
from bench.rows import assert_same_rows, summary_queries
from bench.settings import Settings
from bench.timing import measure
from bench.workload import Workload
from bench.workloads.heavy import heavy

LIMIT_MEGABYTES = 256
ROWS = 23_000_000


def _uncompressed_bytes(workload: Workload) -> int:
    """An event is four values of eight bytes, and two of text."""
    events = workload.sources["raw.events"].reader
    [(total,)] = duckdb.sql(
        f"select sum(32 + strlen(kind) + strlen(page)) from {events}"
    ).fetchall()
    return int(total)


def memory_case(folder: Path, _settings: Settings) -> str:
    workload = heavy(folder, rows=ROWS)
    headrace, floor = Headrace(workload), Floor(workload)
    limit = f"{LIMIT_MEGABYTES}MB"
    limited = measure(headrace.command_line("refresh", "--memory-limit", limit), folder)
    unlimited = floor.run(Step.FIRST)
    assert_same_rows([headrace, floor], summary_queries(workload))
    rows = [
        [f"headrace refresh --memory-limit {limit}", *timing_cells([limited])],
        ["floor, with no limit", *timing_cells([unlimited])],
    ]
    return section(
        f"`heavy` with {ROWS:,} events: {size(_uncompressed_bytes(workload))} uncompressed. "
        "Both built the same rows.",
        table(["Tool", *TIMING_COLUMNS], rows),
        [memory_within("peak memory", limited.peak_bytes, LIMIT_MEGABYTES * 10**6, f" ({limit})")],
    )
