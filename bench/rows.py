"""Checks that contenders built the same rows, by a summary of each table that ignores order."""

import math
from collections.abc import Sequence

from bench import plain
from bench.contenders.contender import Contender, Rows
from bench.timing import BenchmarkError
from bench.workload import Workload

TABLES_IN_A_QUERY = 50


def _summary_sql(table: str, types: Sequence[str]) -> str:
    """Counts the rows and hashes their exact columns.

    The last digits of a float depend on the order of work. So each float column is summed instead,
    weighted by the row's hash to tie every value to its row.
    """
    names = [f"c{position}" for position in range(len(types))]
    floats = [name for name, kind in zip(names, types, strict=True) if kind in ("FLOAT", "DOUBLE")]
    exact = [
        f"{name} is null" if name in floats else f"{name}::{kind}"
        for name, kind in zip(names, types, strict=True)
    ]
    row_hash = f"hash({', '.join(exact)})"
    sums = ", ".join(f"coalesce(sum({name} * (1 + {row_hash} % 1024)), 0)" for name in floats)
    return (
        f"select '{table}' as name, count(*) as row_count, sum({row_hash})::varchar as hashes, "
        f"[{sums}]::double[] as sums from {table} as t({', '.join(names)})"
    )


def summary_queries(workload: Workload) -> list[str]:
    with plain.compute(workload, with_rows=False) as database:
        summaries = [
            _summary_sql(model.name, [str(kind) for kind in database.table(model.name).types])
            for model in workload.models
            if not model.is_view
        ]
    starts = range(0, len(summaries), TABLES_IN_A_QUERY)
    return [" union all ".join(summaries[start : start + TABLES_IN_A_QUERY]) for start in starts]


def _summaries(contender: Contender, queries: Sequence[str]) -> Rows:
    return sorted(row for query in queries for row in contender.query(query))


def assert_same_rows(contenders: Sequence[Contender], queries: Sequence[str]) -> None:
    first, *others = contenders
    expected = _summaries(first, queries)
    for other in others:
        for ours, theirs in zip(expected, _summaries(other, queries), strict=True):
            if ours[:-1] != theirs[:-1] or not all(map(math.isclose, ours[-1], theirs[-1])):
                raise BenchmarkError(
                    f"rows differ (table, rows, hashes, sums):\n"
                    f"{first.name}: {ours}\n{other.name}: {theirs}"
                )
