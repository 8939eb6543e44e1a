"""What follows a violation: fail, hold, quarantine or warn; and `on_error: hold`."""

import duckdb
import pytest

from tests.stories.checked import (
    HELD,
    QUARANTINED,
    check_orders,
    declare_orders,
    flagged,
    land,
    violations,
)
from tests.stories.project import with_header

# No table can be read under this limit.
NO_ENGINE = ["--memory-limit", "1KB"]
KEEP_NOTHING = dict.fromkeys(["newest", "daily_days", "manual_days", "failed_tables_days"], 0)


@pytest.fixture
def orders(project):
    """Has three good files, which sum to 6, and no model `orders` yet."""
    declare_orders(project)
    for n in (1, 2, 3):
        land(project, n, (n, n))
    return project


def test_fail_publishes_nothing_and_the_rows_can_be_queried(orders):
    check_orders(orders)
    live = orders.refresh()["run"]
    land(orders, 4, (4, -41), (5, 1))
    for _ in range(2):
        report = orders.refresh(exits=1)
        error = report["error"]
        assert (error["code"], error["file"]) == ("CONTRACT_BROKEN", "models/orders.sql")
        assert all(word in error["message"] for word in ("orders", "min(amount)", "1 row", "-41"))
        assert report.model("total")["status"] == "cancelled"
    assert orders.live() == live
    orders.run("gc")
    failed = ("--run", report["run"])
    assert flagged(orders, "violations.orders", "id", *failed) == [(4, "min(amount)")]
    for sql in ("from orders", "from violations.orders, raw.orders"):
        assert orders.refusal("query", sql, *failed)["code"] == "RUN_NOT_COMPLETE"

    orders.configure(retention=KEEP_NOTHING)
    orders.run("gc")
    assert orders.refusal("query", "from violations.orders", *failed)["code"] == "VERSION_GONE"


def test_hold_keeps_the_last_accepted_version_for_as_long_as_the_cause_stands(orders):
    check_orders(orders, on_violation="hold")
    orders.models(count="select count(*) from raw.orders")
    accepted = orders.refresh().model("orders")["version"]
    land(orders, 4, (4, -4))
    for unchanged in (False, True):
        report = orders.refresh(*(NO_ENGINE if unchanged else []), exits=HELD)
        assert (report["outcome"], report["unchanged"]) == ("held", unchanged)
        assert report.having(action="held", version=accepted) == {"orders"}
    assert orders.rows("from total, count") == [(6, 4)]
    assert flagged(orders, "violations.orders") == [(4, "min(amount)")]
    assert orders.rows("from quarantine.orders") == []
    assert orders.json("status").model("orders")["held"]["code"] == "CONTRACT_BROKEN"
    for command in (["status"], ["show", "live"], ["why", "orders"]):
        text = orders.run(*command).stdout
        assert "held" in text
        assert "min(amount)" in text
    assert orders.refresh("--select", "count", exits=HELD)["outcome"] == "held"

    land(orders, 4, (4, 4))
    assert orders.refresh().model("orders")["action"] == "incremental"
    assert orders.value("from total") == 10
    replay = orders.refresh("--as-of", report["as_of"], exits=HELD)
    assert orders.value("from total", "--run", replay["run"]) == 6


def test_hold_with_nothing_accepted_is_a_failure(orders):
    check_orders(orders, on_violation="hold")
    land(orders, 4, (4, -4))
    assert "no accepted version" in orders.refusal("refresh")["message"]


def test_held_outranks_quarantined_and_fail_outranks_both(orders):
    columns = {"amount": {"min": 0}, "id": {"max": 10, "on_violation": "fail"}}
    check_orders(orders, columns=columns, on_violation="hold")
    sifted = with_header("from raw.orders", columns={"id": {"max": 2}}, on_violation="quarantine")
    orders.models(sifted=sifted)
    orders.refresh(exits=QUARANTINED)
    land(orders, 4, (4, -4))
    orders.refresh(exits=HELD)
    land(orders, 4, (11, -4))
    assert "max(id)" in orders.refusal("refresh")["message"]


def test_quarantine_shares_clean_parts_and_corrected_rows_leave(orders):
    check_orders(orders, on_violation="quarantine")
    orders.models(doubled="select id, 2 * amount as amount from orders")
    orders.refresh()
    assert orders.json("query", "from quarantine.orders")["rows"] == []
    shared = set(orders.parts("orders"))
    for n, rows in ((4, [(4, -4), (5, 5)]), (5, [(6, 6)])):
        land(orders, n, *rows)
        report = orders.refresh(exits=QUARANTINED)
        assert report.having(action="incremental") == {"orders", "doubled", "total"}
        assert shared < (shared := set(orders.parts("orders")))
    assert orders.value("from total") == 17

    orders.configure(retention=KEEP_NOTHING)
    orders.refresh(exits=QUARANTINED)
    orders.run("gc")
    orders.run("verify")
    files = orders.stored_files()
    report = orders.refresh(*NO_ENGINE, exits=QUARANTINED)
    assert (report["outcome"], report["unchanged"]) == ("quarantined", True)
    assert orders.stored_files() == files
    assert orders.json("status").model("orders")["quarantined"] == 1
    assert orders.json("status").having(stale=True) == set()
    assert flagged(orders, "quarantine.orders") == [(4, "min(amount)")]

    land(orders, 4, (4, 4), (5, 5))
    assert orders.refresh().model("orders")["action"] == "incremental"
    assert orders.value("from total") == 21


def test_a_damaged_part_of_a_sifted_table_is_written_again(orders):
    check_orders(orders, on_violation="quarantine")
    land(orders, 4, (4, -4), (5, 5))
    orders.refresh(exits=QUARANTINED)
    for file in sorted(orders.stored_files(), key=lambda file: file.stat().st_mtime_ns):
        file.unlink()
        orders.refresh(exits=QUARANTINED)
        assert orders.rows(
            "select count(*), sum(o.amount)::int from orders o, quarantine.orders q"
        ) == [(4, 11)]


def test_quarantine_keeps_the_order_and_types_of_the_rest(project):
    sql = """select range as id, range % 3 - 1 as amount, 2::hugeint as big,
        interval 1 day as span, null as nothing, 'x' as failed_checks
        from range(9) order by id desc"""
    columns = {"amount": {"min": 0}, "id": {"references": "ids.id"}}
    project.models(ids="select range as id from range(1, 8)", plain=sql)
    check_orders(project, sql, columns=columns, on_violation="quarantine")
    project.refresh(exits=QUARANTINED)
    assert project.rows("select id from orders") == [(7,), (5,), (4,), (2,), (1,)]
    assert project.rows("describe orders") == project.rows("describe plain")
    assert project.value("select sum(len(failed_checks_))::int from quarantine.orders") == 5


def test_a_source_quarantines_and_holds(orders):
    columns = {"id": {"type": "integer", "unique": True}, "amount": "integer"}
    declare_orders(orders, columns=columns, on_violation="quarantine")
    orders.models(orders="from raw.orders")
    orders.refresh()
    land(orders, 4, (1, 10), (4, 4))
    for added in (2, 0):
        [source] = orders.refresh(exits=QUARANTINED)["sources"]
        assert (source["rows"], source["rows_added"], source["quarantined"]) == (3, added, 2)
    for name in ("quarantine.raw.orders", 'quarantine."raw.orders"'):
        assert flagged(orders, name, "amount") == [(1, "unique(id)"), (10, "unique(id)")]
    assert not orders.json("status")["sources"][0]["stale"]

    orders.remove("data/1.csv")
    declare_orders(orders, columns=columns, on_violation="hold")
    orders.refresh()
    land(orders, 5, (4, 100))
    assert violations(orders.refresh(exits=HELD)["sources"][0]) == {"unique(id)": 2}
    assert orders.value("from total") == 19


@pytest.mark.parametrize("in_place", [False, True])
def test_a_parquet_source_in_partition_folders_is_sifted(project, in_place):
    for day in (1, 2):
        path = project.write(f"data/day={day}/a.parquet", b"")
        rows = f"select range - {day - 1} as n, interval 1 day as span from range(2)"
        duckdb.execute(f"copy ({rows}) to '{path}'")
    source = {"path": "data/**/*.parquet", "in_place": in_place, "columns": {"n": {"min": 0}}}
    project.configure(sources={"raw": {"events": source | {"on_violation": "quarantine"}}})
    project.refresh(exits=QUARANTINED)
    rows = project.rows("select day, n, span::varchar from raw.events order by all")
    assert rows == [(1, 0, "1 day"), (1, 1, "1 day"), (2, 0, "1 day")]
    assert flagged(project, "quarantine.events", "day, n") == [(2, -1, "min(n)")]


def test_on_error_hold_lets_the_other_branches_be_published(orders):
    orders.models(count="select count(*) from raw.orders")
    orders.models(
        orders=with_header("select id, amount::utinyint as amount from raw.orders", on_error="hold")
    )
    orders.refresh()
    land(orders, 4, (4, -4))
    for _ in range(2):
        assert orders.refresh(exits=HELD).model("orders")["held"]["code"] == "SQL_ERROR"
    assert orders.rows("from total, count") == [(6, 4)]

    check_orders(orders, on_error="hold")
    assert orders.refresh(exits=HELD).model("orders")["held"]["code"] == "CONTRACT_BROKEN"
    check_orders(orders, on_error="hold", on_violation="fail")
    orders.refresh(exits=1)


def test_a_source_that_cannot_land_is_held(orders):
    declare_orders(orders, on_error="hold")
    orders.models(orders="from raw.orders")
    orders.refresh()
    land(orders, 4, (4, "four"))
    assert orders.refresh(exits=HELD)["sources"][0]["held"]["code"] == "SOURCE_MALFORMED"
    assert "held" in orders.run("show", "live").stdout
    land(orders, 4, (4, 4))
    orders.refresh()
    assert orders.value("from total") == 10


@pytest.mark.parametrize("kind", ["merge", "history"])
@pytest.mark.parametrize(("response", "exits"), [("fail", 1), ("hold", HELD)])
def test_a_rejected_batch_does_not_advance_the_past(project, kind, response, exits):
    declare_orders(project)
    check_orders(project, kind=kind, key="id", on_violation=response)
    land(project, 1, (1, 1))
    project.refresh()
    land(project, 1, (1, 7), (2, -2))
    for _ in range(2):
        project.refresh(exits=exits)
    land(project, 1, (1, 1), (3, 3))
    project.refresh()
    assert project.rows("select id, amount from orders order by all") == [(1, 1), (3, 3)]


def test_a_merge_model_goes_on_from_its_quarantined_rows_too(project):
    declare_orders(project)
    project.configure(retention=KEEP_NOTHING)
    check_orders(project, kind="merge", key="id", on_violation="quarantine")
    for row in [(1, -1), (2, 2)]:
        land(project, 1, row)
        project.refresh(exits=QUARANTINED)
        project.run("gc")
    assert flagged(project, "quarantine.orders") == [(1, "min(amount)")]
    check_orders(project, kind="merge", key="id", on_violation="warn")
    assert project.refresh().computed == {"total"}
    assert project.rows("from orders order by all") == [(1, -1), (2, 2)]


@pytest.mark.parametrize(
    ("response", "exits"), [("fail", 1), ("hold", HELD), ("quarantine", QUARANTINED), ("warn", 0)]
)
def test_rows_without_a_time_follow_on_violation(project, response, exits):
    def events(file, *rows):
        project.write(f"data/{file}.csv", "ts,amount\n" + "".join(f"{row}\n" for row in rows))

    columns = {"ts": "timestamp", "amount": "integer"}
    project.configure(sources={"raw": {"events": {"path": "data/*.csv", "columns": columns}}})
    sql = "select if(amount = 13, null, ts::date) as day, amount from raw.events"
    timing = {"grain": "day", "by": "day", "inputs": {"raw.events": {"time_column": "ts"}}}
    project.models(daily=with_header(sql, kind="interval", on_violation=response, **timing))
    events(1, "2026-05-06,1")
    project.refresh()
    events(2, ",41", "2026-05-07,13", "2026-05-07,2")
    strays = [(13, "has_time(day)"), (41, "has_time(raw.events.ts)")]
    for later in ([], [], ["2026-05-09,4"]):
        if later:
            events(3, *later)
        run = project.refresh(exits=exits)["run"]
        assert flagged(project, "violations.daily", "amount", "--run", run) == strays
    assert project.value("select sum(amount)::int from daily") == (1 if exits in (1, HELD) else 7)
    assert flagged(project, "quarantine.daily", "amount") == (
        strays if exits == QUARANTINED else []
    )

    events(2, "2026-05-07,2")
    assert violations(project.refresh().model("daily")) == {}
    assert project.value("select sum(amount)::int from daily") == 7


def test_a_large_part_with_a_bad_row_is_not_written_again(project):
    sql = "select range as id, if(range = 7, -1, 1) as amount from range(60000)"
    check_orders(project, sql, on_violation="warn")
    project.refresh()
    whole = project.parts("orders")
    check_orders(project, sql, on_violation="quarantine")
    project.refresh(exits=QUARANTINED)
    assert project.parts("orders") == whole
    assert project.rows("select count(*), min(amount) from orders") == [(59999, 1)]
