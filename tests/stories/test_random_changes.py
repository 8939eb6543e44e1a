"""After each of a sequence of random changes, every table must equal plain DuckDB's answer.

A step is one change of one world. Worlds share a project, and so the cost of starting a refresh.
HEADRACE_SEEDS=100:200 runs other seeds, and `pytest -s` shows how many steps took a shortcut.
"""

import os
import random
from collections import Counter

import duckdb
import pytest

from tests.stories.random_queries import MACROS
from tests.stories.random_world import World

SEEDS = range(*map(int, os.environ.get("HEADRACE_SEEDS", "0:3").split(":")))
WORLDS = 20
ROUNDS = 20


def compare(project, plain, worlds):
    got = Counter(project.rows(" union all ".join(world.rows_sql() for world in worlds)))
    wanted = Counter(row for world in worlds for row in plain.execute(world.plain_sql()).fetchall())
    wrong = {name for name, _, _ in (got - wanted) + (wanted - got)}
    queries = [world.queries for world in worlds if wrong & world.queries.keys()]
    assert not wrong, (queries, got - wanted, wanted - got)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_table_equals_a_full_computation_after_every_change(project, seed):
    chance = random.Random(seed)
    worlds = [World(project, f"w{n}", chance) for n in range(WORLDS)]
    project.configure(sources={world.name: world.paths() for world in worlds}, threads=1 + seed % 2)
    if seed % 3:
        # So that these few rows are treated as many would be.
        project.configure(incremental={"compare_from": 1, "deletion_lists_from": seed % 3 * 4})
    project.write("macros/all.sql", MACROS)
    plain = duckdb.connect(config={"threads": 1, "enable_external_file_cache": False})
    plain.execute(MACROS)
    project.refresh()
    compare(project, plain, worlds)

    counts = Counter()
    for _ in range(ROUNDS):
        for world in worlds:
            world.change()
        if chance.random() < 0.1:
            project.run("gc")
        report = project.refresh()
        compare(project, plain, worlds)
        shortcuts = report.having(action="incremental")
        counts["steps"] += WORLDS
        counts["with a shortcut"] += sum(bool(shortcuts & world.queries.keys()) for world in worlds)
        counts.update(model["action"] for model in report["models"])
        for model in report["models"]:
            # Each of these is safe, but means that a rule does not work as it should.
            for words in ("does not run", "did not give the rows"):
                assert words not in model["reason"], (model, [each.queries for each in worlds])
    print(f"\nseed {seed}:", ", ".join(f"{n} {name}" for name, n in sorted(counts.items())))
    assert counts["with a shortcut"] > 0
