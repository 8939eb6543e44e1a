"""Previews among random changes: they, and the refreshes that reuse them, equal plain DuckDB."""

import functools

import duckdb
import pytest

from tests.stories.project import with_header
from tests.stories.test_random_changes import World


@pytest.mark.parametrize("seed", [11, 12])
def test_full_previews_and_the_refreshes_after_them_are_right(project, seed):
    world = World(project, seed)
    rows = project.rows
    project.refresh()
    for _ in range(8):
        world.change()
        preview = project.json("preview", "--full")["run"]
        project.rows = functools.partial(lambda run, sql: rows(sql, "--run", run), preview)
        world.compare()
        project.rows = rows

        if world.chance.random() < 0.3:
            project.run("gc")
        goes_on = world.chance.random() < 0.3
        if goes_on:
            world.change()
        computed = project.refresh().computed
        assert goes_on or computed == set()
        world.compare()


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
