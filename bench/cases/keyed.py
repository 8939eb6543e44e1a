"""Three ways to store an update by key, in plain DuckDB. docs/architecture.md concludes."""

import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

from bench.report import duration, section, table
from bench.settings import Settings
from bench.timing import BenchmarkError
from bench.workload import literal
from bench.workloads.heavy import heavy

BUCKETS = 16
USERS_CHANGED = (1, 100)
TOTALS = "select count(*), sum(cents) from ({})"


def _changed(rows: str, touched: str) -> str:
    return f"select * replace (cents + ({touched})::integer as cents) from ({rows})"


def _rewrite(parts: list[Path], out: Path, touched: str) -> str:
    """Writes each part that holds a touched row again. Returns a query for the table."""
    names = [str(part) for part in parts]
    found = f"select distinct filename from read_parquet({names}) where {touched}"
    for number, (name,) in enumerate(duckdb.execute(found).fetchall()):
        names[names.index(name)] = fresh = str(out / f"{number}.parquet")
        duckdb.execute(f"copy ({_changed(f'from {literal(name)}', touched)}) to {literal(fresh)}")
    return f"from read_parquet({names})"


def _list_deletions(parts: list[Path], out: Path, touched: str) -> str:
    """Notes the positions of the touched rows, and adds their new state as one more part."""
    scan = f"read_parquet({[str(part) for part in parts]})"
    deleted, added = literal(out / "deleted.parquet"), literal(out / "added.parquet")
    place = "file_index::bigint << 32 | file_row_number"
    duckdb.execute(
        f"create or replace table hit as select *, {place} as place from {scan} where {touched}"
    )
    duckdb.execute(f"copy (select place from hit) to {deleted}")
    duckdb.execute(f"copy ({_changed('select * exclude (place) from hit', touched)}) to {added}")
    return f"from {scan} where {place} not in (from {deleted}) union all from {added}"


def _bucketed(days: list[Path], folder: Path) -> list[Path]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for day in days:
        for bucket in range(BUCKETS):
            rows = f"from {literal(day)} where user_id % {BUCKETS} = {bucket}"
            duckdb.execute(f"copy ({rows}) to {literal(folder / f'{day.stem}_{bucket}.parquet')}")
    return sorted(folder.iterdir())


def keyed_case(folder: Path, settings: Settings) -> str:
    days = sorted((heavy(folder).data / "events").iterdir())
    layouts: dict[str, tuple[Callable[[list[Path], Path, str], str], list[Path]]] = {
        "rewrite daily parts": (_rewrite, days),
        f"rewrite {BUCKETS} buckets a day": (_rewrite, _bucketed(days, folder / "buckets")),
        "deletion list": (_list_deletions, days),
    }
    out = folder / "out"
    rows = []
    for users in USERS_CHANGED:
        answers = set()
        for name, (update, parts) in layouts.items():
            updates, reads = [], []
            for _ in range(settings.repeats):
                shutil.rmtree(out, ignore_errors=True)
                out.mkdir()
                start = time.perf_counter()
                scan = update(parts, out, f"user_id in ({', '.join(map(str, range(users)))})")
                middle = time.perf_counter()
                answers.add(duckdb.execute(TOTALS.format(scan)).fetchone())
                updates.append(middle - start)
                reads.append(time.perf_counter() - middle)
            rows.append(
                [str(users), name, *(duration(statistics.median(t)) for t in (updates, reads))]
            )
        if len(answers) > 1:
            raise BenchmarkError(f"the layouts give different totals: {answers}")
    return section(
        "Every event of some users changes, among the 10 million of `heavy`. Timed in process.",
        table(["Users", "Layout", "Update", "Sum of one column afterwards"], rows),
        [],
    )
