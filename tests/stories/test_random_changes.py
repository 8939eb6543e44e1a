"""After each of a sequence of random changes, every table must equal plain DuckDB's answer.

HEADRACE_SEEDS=100:200 runs other seeds, and `pytest -s` shows how many updates took a shortcut.
"""

import os
import random
from collections import Counter

import duckdb
import pytest

from tests.stories.project import view
from tests.stories.random_queries import MACROS, rows_query, summary_query

SEEDS = range(*map(int, os.environ.get("HEADRACE_SEEDS", "0:6").split(":")))
STEPS = 20
TYPES = {
    "events": "id bigint, k integer, day date, v decimal(6,2), x double, s varchar",
    "dim": "k integer, label varchar, w integer",
}


class World:
    def __init__(self, project, seed):
        self.project = project
        self.chance = random.Random(seed)
        self.plain = duckdb.connect(config={"threads": 1})
        self.plain.execute(f"create schema raw; {MACROS}")
        self.files = {"events": {}, "dim": {}}
        self.queries = {}
        self.count = 0
        project.configure(sources={"raw": {name: f"data/{name}/*.parquet" for name in TYPES}})
        project.write("macros/all.sql", MACROS)
        for name in ["events"] * 6 + ["dim"] * 3:
            self.add(name)
        for name in ["rows_0", "rows_1", "view_2", "rows_3", *(f"summary_{n}" for n in range(6))]:
            self.write_model(name)

    def write_model(self, name):
        earlier = [other for other in self.queries if other[-1] < name[-1] or "summary" in name]
        tables = ["raw.events", *(other for other in earlier if "summary" not in other)]
        make = summary_query if "summary" in name else rows_query
        sql = self.queries[name] = make(self.chance, tables)
        self.project.models(**{name: view(sql) if "view" in name else sql})

    def maybe(self, value):
        return "null" if self.chance.random() < 0.15 else value

    def row(self, source, number):
        chance, maybe = self.chance, self.maybe
        # Later files bring later days and keys, as real ones do, and sometimes late rows.
        recent = number if chance.random() < 0.9 else chance.randint(0, number)
        if source == "dim":
            key = chance.randrange(5) if chance.random() < 0.6 else 100 + number
            return f"({maybe(key)}, {maybe(repr(chance.choice('pqr')))}, {chance.randrange(4)})"
        day = f"date '2026-01-01' + {recent}"
        return (
            f"({number * 4 + chance.randrange(6)}, {maybe(chance.randrange(5))}, {maybe(day)},"
            f" {maybe(chance.randrange(-200, 700) / 100)}, {maybe(chance.randrange(12) / 4)},"
            f" {maybe(repr(chance.choice('abc')))})"
        )

    def save(self, source, number, rows, extra=""):
        self.files[source][number] = rows
        path = self.project.write(f"data/{source}/{number:04}.parquet", b"")
        self.plain.execute(f"create or replace table draft({TYPES[source]})")
        if rows:
            self.plain.execute(f"insert into draft values {', '.join(rows)}")
        self.plain.execute(f"copy (select *{extra} from draft) to '{path}'")

    def add(self, source, size=None, extra=""):
        self.count += 1
        size = self.chance.randint(1, 6 if source == "events" else 2) if size is None else size
        self.save(source, self.count, [self.row(source, self.count) for _ in range(size)], extra)

    def remove(self, source):
        if len(self.files[source]) > 2:
            number = self.chance.choice(list(self.files[source]))
            del self.files[source][number]
            self.project.remove(f"data/{source}/{number:04}.parquet")

    def replace(self, source):
        number, rows = self.chance.choice(list(self.files[source].items()))
        self.save(source, number, [*rows[1:], self.row(source, number)])

    def duplicate(self, source):
        self.count += 1
        self.save(source, self.count, self.chance.choice(list(self.files[source].values())))

    def change(self):
        chance = self.chance
        for source in chance.choice([["events"]] * 5 + [["dim"], ["events", "dim"]]):
            moves = [self.add] * 5 + [self.remove] * 2 + [self.replace] * 2 + [self.duplicate]
            chance.choice([*moves, lambda name: self.add(name, size=0)])(source)
        if chance.random() < 0.03:
            self.add("events", extra=", 1 as new_column")
        if chance.random() < 0.15:
            self.write_model(chance.choice(list(self.queries)))
        if chance.random() < 0.05:
            self.project.run("gc")

    def compare(self):
        for name in TYPES:
            files = f"'{self.project.root}/data/{name}/*.parquet'"
            self.plain.execute(
                f"create or replace table raw.{name} as from read_parquet({files}, union_by_name=1)"
            )
        for name, sql in self.queries.items():
            self.plain.execute(f"create or replace table {name} as {sql}")
        everything = " union all ".join(
            f"select '{name}', typeof(t), t::varchar from {name} t" for name in self.queries
        )
        got = Counter(self.project.rows(everything))
        wanted = Counter(self.plain.execute(everything).fetchall())
        wrong = {name for name, _, _ in (got - wanted) + (wanted - got)}
        assert not wrong, ({name: self.queries[name] for name in wrong}, got - wanted, wanted - got)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_table_equals_a_full_computation_after_every_change(project, seed):
    world = World(project, seed)
    actions = Counter()
    for _ in range(STEPS):
        report = project.refresh()
        world.compare()
        for model in report["models"]:
            actions[model["action"]] += 1
            if "does not run" in model["reason"] or "cannot write" in model["reason"]:
                print("DECLINED", model["reason"], world.queries[model["name"]])
        world.change()
    print(
        f"\nseed {seed}: {STEPS} steps,", *(f"{n} {name}," for name, n in sorted(actions.items()))
    )
    assert actions["incremental"] > 0
