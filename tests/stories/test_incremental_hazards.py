"""Inputs on which a shortcut could give other rows than the plain computation."""

import duckdb
import pytest

from tests.stories.project import with_header


def save(project, name, sql):
    duckdb.execute(f"copy ({sql}) to '{project.write(f'data/{name}.parquet', '')}'")


@pytest.fixture
def folder(project):
    project.configure(sources={"raw": {"e": "data/*.parquet"}})
    return project


NAMES = "(select range as id, 'n' || range as name from range(12))"
OUTER = "(select range as k, 2 - range as j from range(3))"


@pytest.mark.parametrize(
    "sql",
    [
        f"with g as (select e.k, count(*), (select name from {NAMES} where id = e.k) as name"
        f" from raw.e e group by e.k) select e.k, g.name from {OUTER} e join g on g.k = e.j",
        f"with g as (select k from raw.e t group by k having count(*) > (select id * 10"
        f" from {NAMES} where id = t.k)) select t.k, g.k as other from {OUTER} t, g",
        f"select k, (select max(n) from (select count(*) as n from raw.e group by k"
        f" having exists (from {NAMES} where id = k and id = 2))) as most from {OUTER}",
    ],
)
def test_a_subquery_beside_a_grouping_does_not_find_an_outer_table(folder, sql):
    rows = "(select range % 14 as k from range(45))"
    save(folder, "a", rows)
    folder.models(m=sql)
    folder.refresh()
    plain = duckdb.sql(f"from ({sql.replace('raw.e', rows)}) order by all").fetchall()
    assert folder.rows("from m order by all") == plain


def test_an_integer_file_and_a_float_file_are_read_as_the_double_that_holds_both(folder):
    save(folder, "a", "select 1.5::double as v from range(20)")
    folder.models(m="select v, count(*) as n from raw.e group by v")
    folder.refresh()
    save(folder, "b", "select 16777217 as v")
    save(folder, "c", "select 2.5::float as v")
    assert folder.refresh().model("m")["action"] == "incremental"
    assert folder.value("select max(v) from m") == 16777217


def test_a_column_of_the_null_type_does_not_stop_an_update(folder):
    for n in range(3):
        save(folder, str(n), f"select {n} as k")
    folder.models(m="select k, null as nothing from raw.e")
    folder.refresh()
    save(folder, "3", "select 3 as k")
    assert folder.refresh("--verify").model("m")["action"] == "incremental"


def test_a_column_may_not_take_a_name_of_headraces_own(project):
    project.models(m=with_header("select 1 as id, 5 as Headrace_Row", kind="merge", key="id"))
    assert "Headrace_Row" in project.refusal("refresh")["message"]


@pytest.mark.parametrize(
    "zone", ["America/Vancouver", "Africa/Casablanca", "America/Santiago", "Australia/Lord_Howe"]
)
def test_intervals_end_where_sql_says_that_the_day_does(folder, zone):
    folder.configure(timezone=zone)
    hours = "range(timestamp '2026-03-01', timestamp '2027-04-30', interval 30 minutes)"
    save(folder, "a", f"select range at time zone 'UTC' as ts from {hours} where day(range) < 9")
    # A lookback gives each day a query of its own.
    inputs = {"raw.e": {"time_column": "ts", "lookback": "1s"}}
    sql = "select ts::date as day, ts from raw.e"
    folder.models(m=with_header(sql, kind="interval", grain="day", by="day", inputs=inputs))
    folder.refresh()
    assert folder.value("select count(*) from m") == folder.value("select count(*) from raw.e")


def test_a_new_column_cannot_join_the_key_at_once(project):
    project.models(m=with_header("select 1 as id", kind="merge", key="id"))
    project.refresh()
    wider = "select 1 as id, 'north' as region"
    project.models(m=with_header(wider, kind="merge", key=["id", "region"]))
    assert project.refusal("refresh")["code"] == "PAST_CONFLICT"
    for key in (["id"], ["id", "region"]):
        project.models(m=with_header(wider, kind="merge", key=key))
        project.refresh()
    assert project.rows("from m") == [(1, "north")]


def test_the_report_counts_the_states_that_their_own_time_could_not_date(project):
    for value in ("a", "b"):
        sql = f"select 1 as id, '{value}' as v, date '2026-01-01' as t"
        project.models(m=with_header(sql, kind="history", key="id", changed_at="t"))
        report = project.refresh()
    assert "1 state not dated by t" in report.model("m")["reason"]
