"""A workload's models as plain DuckDB computes them, with no tool in between."""

import duckdb

from bench.workload import Workload


def compute(workload: Workload, *, with_rows: bool = True) -> duckdb.DuckDBPyConnection:
    """Returns a database with a table for each model. Without rows, it gives only their types."""
    database = duckdb.connect()
    for macro in workload.macros:
        database.execute(macro)
    for model in workload.models:
        sql = workload.translate(model, lambda _: None)
        limit = "" if with_rows else "limit 0"
        database.execute(f"create table {model.name} as from (\n{sql}\n) {limit}")
    return database
