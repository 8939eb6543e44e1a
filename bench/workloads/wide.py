"""Many small models in layers: filters, joins and groupings over sources of 1,000 rows."""

import random
from pathlib import Path

import duckdb

from bench.workload import SEED, Model, Source, Workload, draw, generate, literal

SOURCES = 10
ROWS = 1_000
LAYERS = 10


def _write_sources(data: Path, _later: Path) -> None:
    for number in range(SOURCES):
        row = f"id + {number * ROWS}"
        duckdb.execute(f"""
            copy (
                select
                    id,
                    ({draw(row, 1)} % 20)::integer as category,
                    ({draw(row, 2)} % 10000)::bigint as amount,
                    'label ' || {draw(row, 3)} % 100 as label
                from range({ROWS}) as ids(id)
            ) to {literal(data / f"source_{number}.parquet")}
        """)


def _query(chance: random.Random, inputs: list[str], number: int) -> str:
    """Every query has the same columns, and `number` in it, so that no two give the same rows."""
    first, second = chance.sample(inputs, 2)
    filtering = (
        f"select id, category, amount + {number} as amount, label\n"
        f"from {first}\nwhere amount % 50 <> {chance.randrange(50)}"
    )
    joining = (
        f"select a.id, a.category, (a.amount + b.amount + {number}) % 10000 as amount, b.label\n"
        f"from {first} as a\njoin {second} as b on a.id = b.id"
    )
    grouping = (
        f"select t.id % {chance.randrange(800, ROWS)} as id, min(t.category) as category,\n"
        f"    sum(t.amount)::bigint + {number} as amount, max(t.label) as label\n"
        f"from {first} as t\ngroup by 1"
    )
    return chance.choice([filtering, joining, grouping])


def wide(folder: Path, size: int) -> Workload:
    generate(folder, __file__, _write_sources)
    sources = {
        f"raw.source_{number}": Source(folder / "data" / f"source_{number}.parquet")
        for number in range(SOURCES)
    }
    chance = random.Random(SEED)
    models: list[Model] = []
    inputs = list(sources)
    for _ in range(LAYERS):
        numbers = range(len(models), len(models) + size // LAYERS)
        layer = [Model(f"m{number:05}", _query(chance, inputs, number)) for number in numbers]
        inputs = [model.name for model in layer]
        models += layer
    leaf = models.pop()

    def edit_leaf(edit: int) -> Model:
        columns = f"id, category, amount + {edit} as amount, label"
        return Model(leaf.name, f"select {columns} from (\n{leaf.sql}\n) as unedited")

    return Workload(folder, sources, [*models, edit_leaf(0)], edit_leaf=edit_leaf)
