"""The 22 queries of TPC-H as models, at scale 1. The newest 1 percent of orders arrive later."""

from pathlib import Path

import duckdb

from bench.references import replace_tables
from bench.workload import Model, Source, Workload, generate, literal
from tools.archives import DUCKDB
from tools.process import run

FIXED_TABLES = ("customer", "nation", "part", "partsupp", "region", "supplier")
ORDER_KEYS = {"orders": "o_orderkey", "lineitem": "l_orderkey"}


def _write_tables(data: Path, later: Path) -> None:
    run("tpchgen-cli", "parquet", "--quiet", "--scale-factor", "1", "--output-dir", data)
    with duckdb.connect() as database:
        [(last_key,)] = database.execute(
            f"select quantile_disc(o_orderkey, 0.99) from {literal(data / 'orders.parquet')}"
        ).fetchall()
        for table, key in ORDER_KEYS.items():
            whole = data / f"{table}.parquet"
            for path, comparison in ((data / table / "old", "<="), (later / table / "new", ">")):
                path.parent.mkdir()
                rows = f"from {literal(whole)} where {key} {comparison} {last_key}"
                database.execute(f"copy ({rows}) to {literal(path.with_suffix('.parquet'))}")
            whole.unlink()


def _model(file_name: str, text: str) -> Model:
    # SQLMesh needs a name for every column, and the one sum that ends a select list has none.
    sql = (
        text.strip()
        .removesuffix(";")
        .replace("sum(l_quantity)\nFROM", "sum(l_quantity) AS quantity\nFROM")
    )
    tables = {*FIXED_TABLES, *ORDER_KEYS}
    qualified = replace_tables(sql, lambda name: f"raw.{name}" if name in tables else None)
    return Model(file_name.removesuffix(".sql"), qualified)


def tpch(folder: Path) -> Workload:
    generate(folder, __file__, _write_tables)
    data = folder / "data"
    sources = {f"raw.{table}": Source(data / f"{table}.parquet") for table in FIXED_TABLES}
    sources |= {f"raw.{table}": Source(data / table / "*.parquet") for table in ORDER_KEYS}
    queries = DUCKDB.read("external/duckdb/extension/tpch/dbgen/queries")
    models = [_model(name, text.decode()) for name, text in sorted(queries.items())]
    return Workload(folder, sources, models)
