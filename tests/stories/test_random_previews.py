"""Previews among random changes: they, and the refreshes that reuse them, equal plain DuckDB."""

import random
from types import SimpleNamespace

import duckdb
import pytest

from tests.stories.project import with_header
from tests.stories.random_queries import MACROS
from tests.stories.random_world import World
from tests.stories.test_random_changes import compare


def reader_of(project, run):
    return SimpleNamespace(rows=lambda sql: project.rows(sql, "--run", run))


@pytest.mark.parametrize("seed", [11, 12])
def test_full_previews_and_the_refreshes_after_them_are_right(project, seed):
    chance = random.Random(seed)
    worlds = [World(project, f"w{n}", chance) for n in range(4)]
    project.configure(sources={world.name: world.paths() for world in worlds})
    project.configure(retention={"previews": 0})
    if seed % 2:
        project.configure(incremental={"compare_from": 1, "deletion_lists_from": 4})
    project.write("macros/all.sql", MACROS)
    plain = duckdb.connect(config={"threads": 1, "enable_external_file_cache": False})
    plain.execute(MACROS)
    project.refresh()
    for _ in range(6):
        for world in worlds:
            world.change()
        preview = project.json("preview", "--full")["run"]
        compare(reader_of(project, preview), plain, worlds)

        goes_on = chance.random() < 0.3
        if goes_on:
            chance.choice(worlds).change()
        computed = project.refresh().computed
        assert goes_on or computed == set()
        if chance.random() < 0.5:
            assert preview in project.json("gc")["expired"]
        compare(project, plain, worlds)


def test_a_sampled_preview_beside_production_equals_the_models_on_its_sample(project, tmp_path):
    models = {
        "kept": "select * from raw.events where id % 3 > 0",
        "sums": "select day, sum(id)::bigint as total from kept group by day",
        "daily": "select day, count(*) as n from raw.events group by day",
    }
    inputs = {"raw.events": {"time_column": "day"}}
    daily = with_header(models["daily"], kind="interval", grain="day", by="day", inputs=inputs)
    project.configure(sources={"raw": {"events": "data/*.csv"}})
    project.models(**models | {"daily": daily})
    plain = duckdb.connect().execute("create schema raw")
    for day in range(1, 4):
        lines = (f"{day * 10_000 + i},2026-01-0{day}\n" for i in range(6_000))
        project.write(f"data/{day}.csv", "id,day\n" + "".join(lines))
        run = project.json("preview")["run"]
        sample = tmp_path / "sample.csv"
        sample.write_text(
            project.run("query", "from raw.events", "--run", run, "--format", "csv").stdout
        )
        plain.execute(f"create or replace table raw.events as from '{sample}'")
        for name, sql in models.items():
            plain.execute(f"create or replace table {name} as {sql}")
            everything = f"select t::varchar from {name} t order by 1"
            assert project.rows(everything, "--run", run) == plain.execute(everything).fetchall()
        project.refresh()
        assert project.value("select sum(n) from daily") == day * 6_000
