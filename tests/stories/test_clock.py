"""One as-of time, the project's time zone, and no input that goes untracked."""

import duckdb
import pytest

from tests.stories.project import view, with_header

AS_OF = "2020-03-01T02:30:00Z"
READINGS = [
    "now()",
    "current_timestamp",
    "get_current_timestamp()",
    "transaction_timestamp()",
    "current_date",
    "current_date()",
    "today()",
    "localtimestamp",
    "current_localtimestamp()",
    "localtime",
    "current_localtime()",
    "current_time",
    "get_current_time()",
    "ago(interval 1 day)",
    "age(timestamp '2020-01-01')",
    "(timestamp '2020-01-01').age()",
    "main.now()",
    "pg_postmaster_start_time()",
    '"NOW"()',
]


@pytest.mark.parametrize("reading", READINGS)
def test_every_reading_of_the_clock_gives_the_as_of_time(project, reading):
    project.write("macros/m.sql", f"create macro clock() as {reading}")
    project.models(
        direct=f"select ({reading})::varchar as t",
        v=view(f"select ({reading})::varchar as t"),
        through_view="from v",
        through_macro="select clock()::varchar as t",
    )
    run = project.refresh("--as-of", AS_OF)["run"]
    [row] = project.rows("from direct, v, through_view, through_macro", "--run", run)
    assert len(set(row)) == 1
    assert row[0].startswith(("2020-03-01", "2020-02-29 02:30", "02:30:00", "2 months"))
    assert project.refresh().computed == {"direct", "through_view", "through_macro"}


def test_the_frozen_clock_keeps_duckdbs_types_and_column_names(project):
    plain = [reading for reading in READINGS[:15] if reading != "current_date()"]
    sql = f"select {', '.join(plain)}, age(now() - interval 3 day)"
    project.models(a=sql)
    project.refresh()
    expected = [row[:2] for row in duckdb.sql(f"describe {sql}").fetchall()]
    assert project.rows("select column_name, column_type from (describe a)") == expected


def test_only_models_that_read_the_clock_run_again(project):
    project.models(
        stamped="select now() as t",
        recent="select year(today()) > 2000 as yes",
        reader="from recent",
        between="select age(date '2020-02-01', date '2020-01-01') as gap",
    )
    project.refresh()
    report = project.refresh()
    assert report.computed == {"stamped", "recent"}
    assert project.value(f"select t = '{report['as_of']}' from stamped") is True


def test_sql_runs_in_the_projects_time_zone_and_never_the_machines(project):
    project.env["TZ"] = "America/Denver"
    project.models(a=f"select (timestamptz '{AS_OF}')::varchar as t")
    project.refresh()
    assert project.value("from a") == "2020-03-01 02:30:00+00"
    assert project.value(f"select hour(timestamptz '{AS_OF}')") == 2

    project.configure(timezone="Asia/Tokyo")
    assert "timezone" in project.refresh().model("a")["reason"]
    assert project.value("from a") == "2020-03-01 11:30:00+09"


def test_today_and_a_bare_as_of_time_are_in_the_projects_zone(project):
    project.configure(timezone="America/Denver")
    project.models(a="select today() as d, localtimestamp as t")
    report = project.refresh("--as-of", "2020-02-29 19:30")
    assert report["as_of"] == "2020-03-01T02:30:00.000000Z"
    assert project.rows("from a", "--run", report["run"]) == [("2020-02-29", "2020-02-29 19:30:00")]


@pytest.mark.parametrize(
    "sql",
    [
        "select random()",
        "select uuid()",
        "select uuidv7()",
        "select list_transform([1], lambda x: random())",
        "from range(9) order by random()",
        "from range(9) using sample 3",
        "from range(9) tablesample 50%",
        "select current_setting('threads')",
        "select getvariable('x')",
        "select dice()",
        "from dice_view",
    ],
)
def test_random_values_need_volatile_and_are_then_never_reused(project, sql):
    project.write("macros/m.sql", "create macro dice() as random()")
    project.models(a=sql, dice_view=view("select random() as r"))
    assert [code for code, *_ in project.faults()] == ["VOLATILE"]
    project.models(a=with_header(sql, volatile=True))
    assert project.refresh().computed == project.refresh().computed == {"a"}


@pytest.mark.parametrize(
    "sql",
    [
        "from glob('*')",
        "from query('select 1')",
        "from query_table('b' || '')",
        "select system.main.now()",
        "from duckdb_settings()",
        "from duckdb_tables",
        "from information_schema.tables",
        "show tables",
        "from read_csv('a' || '.csv')",
        "from parquet_metadata('a.parquet')",
        "from json_execute_serialized_sql('{}')",
    ],
)
def test_what_cannot_be_tracked_is_refused(project, sql):
    project.models(a=sql, b="select 1 as x")
    [(code, file, line)] = project.faults()
    assert code in ("UNTRACKED_INPUT", "UNKNOWN_TABLE", "NOT_A_QUERY")
    assert (file, line) == ("models/a.sql", 1)
