"""Each kind of check finds the rows that break it, and `check` finds faults without rows."""

import duckdb
import pytest

from tests.stories.checked import QUARANTINED, check_orders, declare_orders, flagged, land
from tests.stories.checked import violations as violations_of
from tests.stories.project import view, with_header

UUID = "123e4567-e89b-12d3-a456-426614174000"
# The rule, values that pass, and values that do not.
COLUMN_RULES = [
    ({"not_null": True}, ["1"], ["null"]),
    ({"unique": True}, ["1", "null", "null"], ["2", "2", "2"]),
    ({"unique": True}, ["'b' collate nocase"], ["'a'", "'A'"]),
    ({"unique": True}, ["1::double"], ["0.0::double", "-(0.0::double)"]),
    ({"unique": True}, ["[1, 2]"], ["[1, null]", "[1, null]"]),
    ({"values": ["placed", "it's"]}, ["'placed'", "'it''s'", "null"], ["'Placed'", "''"]),
    ({"values": [1, 2.5, None]}, ["1", "null"], ["2", "3"]),
    ({"values": [1, True]}, ["'1'", "'true'"], ["'01'"]),
    ({"values": ["a"]}, ["'a'::enum('a', 'b')"], ["'b'::enum('a', 'b')"]),
    ({"values": "$kinds"}, ["'a'", "null"], ["'c'"]),
    ({"min": 0}, ["0", "null"], ["-1"]),
    ({"max": 0.5}, ["0"], ["1"]),
    ({"min": "$floor"}, ["10"], ["9"]),
    ({"min": 0}, ["1::double"], ["'nan'::double"]),
    ({"max": "2026-05-06"}, ["date '2026-05-06'"], ["date '2026-05-07'"]),
    ({"max": 9007199254740992}, ["9007199254740992::hugeint"], ["9007199254740993"]),
    ({"format": "email"}, ["'a.b+c@x.example'", "null"], ["'a@b'", "'a b@x.example'", "''"]),
    ({"format": "url"}, ["'https://x.example/a?b'"], ["'x.example'", "'http://'"]),
    ({"format": "uuid"}, [f"'{UUID}'", f"'{UUID.upper()}'"], [f"'{UUID}0'"]),
    ({"pattern": "[A-Z]{3}"}, ["'JFK'"], ["'JFKX'", "'jfk'"]),
    ({"pattern": "^N"}, ["'N12'"], ["'D9N'"]),
    ({"references": "kinds.name"}, ["'a'", "null"], ["'c'", "'c'"]),
    ({"references": "kind_view.name"}, ["'b'"], ["'c'"]),
    ({"min": 0, "where": "id > 0"}, ["-1", "1"], ["-1"]),
]


def test_each_column_rule_quarantines_exactly_the_rows_that_break_it(project):
    project.configure(vars={"floor": 10, "kinds": ["a", "b"]})
    project.models(kinds="select unnest(['a', 'b', null]) as name", kind_view=view("from kinds"))
    for n, (rule, good, bad) in enumerate(COLUMN_RULES):
        sql = " union all ".join(f"select {i} as id, {x} as x" for i, x in enumerate(good + bad))
        header = {"columns": {"x": rule}, "on_violation": "quarantine"}
        project.models(**{f"m{n}": with_header(sql, **header)})
    project.run("check")
    project.refresh(exits=QUARANTINED)
    for n, (rule, good, bad) in enumerate(COLUMN_RULES):
        sql = (
            f"select id, false from m{n} union all select id, true from quarantine.m{n} order by 1"
        )
        assert project.rows(sql) == list(enumerate([False] * len(good) + [True] * len(bad))), rule


def test_a_row_is_quarantined_with_all_the_checks_that_it_broke(project):
    project.write("macros/m.sql", "create macro is_odd(n) as n % 2 = 1;")
    rows = """(1, 1, 'paid', 5), (1, 1, 'paid', -2), (2, 1, 'draft', 1), (2, 1, 'draft', null),
        (3, null, 'paid', 4)"""
    check_orders(
        project,
        f"from (values {rows}) as t(id, line, status, amount)",
        checks=[
            {"name": "odd", "require": "is_odd(amount)", "on_violation": "warn"},
            {"name": "one_line", "unique": ["id", "line"], "where": "status <> 'draft'"},
        ],
        on_violation="quarantine",
    )
    orders = project.refresh(exits=QUARANTINED).model("orders")
    assert violations_of(orders) == {"odd": 2, "one_line": 2, "min(amount)": 1}
    assert (orders["rows"], orders["quarantined"]) == (3, 2)
    in_quarantine = [(-2, "min(amount)", "odd", "one_line"), (5, "one_line")]
    assert flagged(project, "quarantine.orders", "amount") == in_quarantine
    assert len(flagged(project, "violations.orders")) == 3


@pytest.mark.parametrize(("tolerate", "exits"), [("2%", 0), ("1.9%", 1), (2, 0), (1, 1)], ids=str)
def test_up_to_the_tolerated_rows_only_warn(project, tolerate, exits):
    columns = {"amount": {"min": 2, "tolerate": tolerate}}
    check_orders(project, "select range as amount from range(100)", columns=columns)
    [violation] = project.refresh(exits=exits).model("orders")["violations"]
    assert (violation["rows"], violation["tolerated"]) == (2, exits == 0)
    assert violation["examples"] == [{"amount": "0"}, {"amount": "1"}]


def test_a_query_check_sees_the_rows_that_are_passed_on(project):
    gaps = "select id + 1 as missing from this where id + 1 not in (select id from this) and id < 4"
    declare_orders(project)
    checks = [{"name": "no_gaps", "query": gaps + ";", "on_violation": "fail"}]
    check_orders(project, checks=checks, on_violation="quarantine")
    land(project, 1, (1, 1), (2, 1), (3, 1), (4, 1))
    project.refresh()
    land(project, 1, (1, 1), (2, -1), (3, 1), (4, 1))
    run = project.refresh(exits=1)["run"]
    rows = flagged(project, "violations.orders", "missing, id", "--run", run)
    assert rows == [(2, None, "no_gaps"), (None, 2, "min(amount)")]


def test_a_condition_may_read_the_whole_table_other_tables_and_the_clock(project):
    declare_orders(project)
    project.models(cap="select 100 as most")
    checks = [
        {"name": "usual", "require": "amount <= 2 * (select median(amount) from this)"},
        {"name": "capped", "require": "this.amount <= (select most from cap)"},
        {"name": "now", "require": "now() > '2020-01-01'"},
    ]
    check_orders(project, checks=checks, on_violation="quarantine")
    land(project, 1, (1, 10), (2, 20))
    project.refresh()
    land(project, 2, (3, 1), (4, 1), (5, 1))
    project.models(cap="select 15 as most")
    project.refresh(exits=QUARANTINED)
    assert flagged(project, "quarantine.orders") == [(1, "usual"), (2, "capped", "usual")]


def test_an_edit_rechecks_the_stored_rows_and_computes_only_readers_whose_rows_change(project):
    declare_orders(project)
    land(project, 1, (1, 5), (2, 15))
    project.configure(vars={"floor": 0})
    project.write("macros/m.sql", "create macro is_fair(n) as n < 100;")
    checks = [{"require": "is_fair(amount)"}, {"require": "amount > $floor"}]
    check_orders(project, checks=checks, on_violation="quarantine")
    project.refresh()
    check_orders(project, checks=[*checks, {"require": "id > 0"}], on_violation="quarantine")
    assert project.refresh().computed == set()

    assert project.refresh("--var", "floor=10", exits=QUARANTINED).computed == {"total"}
    assert project.value("from total") == 15
    project.write("macros/m.sql", "create macro is_fair(n) as n < 10;")
    assert (
        project.json("status").model("orders")["reason"] == "its checks, or what they read, changed"
    )
    assert project.refresh(exits=QUARANTINED).computed == {"total"}
    assert project.value("from total") == 5


def test_a_reference_may_name_a_reader_and_is_checked_again_when_that_changes(project):
    declare_orders(project)
    land(project, 1, (1, 5), (2, 15))
    check_orders(project, columns={"id": {"references": "known.id"}})
    project.models(known="select id from orders")
    project.refresh("--select", "orders")
    project.models(known="select id from orders where id > 1")
    report = project.refresh(exits=1)
    assert violations_of(report.model("orders")) == {"references(id)": 1}
    assert project.value("select count(*) from known") == 2

    check_orders(project, columns={"id": {"references": "known.id"}}, on_violation="hold")
    assert project.faults() == [("CYCLE", "models/orders.sql", 4)]


def test_a_row_follows_the_one_that_it_refers_to_into_quarantine(project):
    rows = "(1, null, 1), (2, 1, -1), (3, 2, 1), (4, 3, 1), (5, 1, 1)"
    columns = {"amount": {"min": 0}, "parent": {"references": "orders.id"}}
    sql = f"from (values {rows}) as t(id, parent, amount)"
    check_orders(project, sql, columns=columns, on_violation="quarantine")
    project.refresh(exits=QUARANTINED)
    assert project.rows("select id from orders order by 1") == [(1,), (5,)]


def test_defaults_add_up_and_a_model_can_switch_one_off(project):
    rules = {"x": {"not_null": True, "min": 0}}
    project.configure(defaults={"models": {"columns": rules, "on_violation": "warn"}})
    sql = "select unnest([null, -1]) as x"
    project.models(
        plain=sql,
        described=with_header(sql, columns={"x": {"description": "A number."}}),
        lenient=with_header(sql, columns={"x": {"not_null": False}}),
    )
    report = project.refresh()
    assert report["outcome"] == "ok"
    both = {"not_null(x)": 1, "min(x)": 1}
    assert violations_of(report.model("plain")) == violations_of(report.model("described")) == both
    assert violations_of(report.model("lenient")) == {"min(x)": 1}


def test_a_read_of_a_table_kept_from_another_contract_checks_the_columns_it_uses(project):
    declare_orders(project)
    land(project, 1, (1, -5))
    project.models(orders="from raw.orders")
    project.refresh()
    check_orders(project)
    project.models(ids="select id from orders", amounts="select amount from orders")
    assert project.refresh("--select", "ids", "--exclude", "orders").computed == {"ids"}
    error = project.refusal("refresh", "--select", "amounts", "--exclude", "orders")
    assert (error["code"], error["file"]) == ("CONTRACT_BROKEN", "models/orders.sql")


def test_a_read_of_a_kept_table_checks_the_conditions_on_the_columns_it_uses(project):
    declare_orders(project)
    land(project, 1, (1, -5))
    project.models(orders="from raw.orders")
    project.refresh()
    check_orders(project, columns={}, checks=[{"require": "amount >= 0"}])
    project.models(ids="select id from orders", amounts="select amount from orders")
    assert project.refresh("--select", "ids", "--exclude", "orders").computed == {"ids"}
    error = project.refusal("refresh", "--select", "amounts", "--exclude", "orders")
    assert (error["code"], error["file"]) == ("CONTRACT_BROKEN", "models/orders.sql")


@pytest.mark.parametrize(("response", "exits"), [("fail", 1), ("hold", 3)])
def test_a_read_of_a_table_held_from_another_contract_checks_it(project, response, exits):
    declare_orders(project)
    land(project, 1, (1, -5))
    project.models(orders="from raw.orders")
    project.refresh()
    broken = "select id, error('no')::int as amount from raw.orders"
    check_orders(project, broken, on_error="hold", on_violation=response)
    project.models(ids="select id from orders")
    project.refresh("--select", "ids", exits=3)
    project.models(amounts="select amount from orders")
    project.refresh("--select", "amounts", exits=exits)


FAULTS = [
    ("columns: {x: {type: date}}", "CONTRACT_BROKEN", "declared as DATE"),
    ("columns: {xx: {min: 0}}", "CONTRACT_BROKEN", "did you mean 'x'"),
    ("checks: [{unique: [x, z]}]", "CONTRACT_BROKEN", "'z'"),
    ("columns: {x: {references: other.name}}", "CONTRACT_BROKEN", "which is VARCHAR"),
    ("columns: {x: {references: other.ids}}", "CONTRACT_BROKEN", "did you mean 'id'"),
    ("columns: {x: {references: others.id}}", "UNKNOWN_TABLE", "did you mean 'other'"),
    ("columns: {x: {references: other}}", "INVALID_VALUE", "one of its columns"),
    ("columns: {x: {references: [other.id, a.y]}}", "INVALID_VALUE", "one reference at most"),
    ("columns: {x: {min: abc}}", "SQL_ERROR", "abc"),
    ("columns: {x: {min: $flor}}", "UNKNOWN_VAR", "$flor"),
    ("columns: {x: {pattern: '('}}", "SQL_ERROR", "pattern(x)"),
    ("columns: {x: {format: phone}}", "INVALID_VALUE", "email, url or uuid"),
    ("columns: {x: {notnull: true}}", "UNKNOWN_KEY", "not_null"),
    ("columns: {x: {min: 0, tolerate: 200%}}", "INVALID_VALUE", "tolerate"),
    ("checks: [{require: z > 0}]", "SQL_ERROR", "z"),
    ("checks: [{require: sum(x) > 0}]", "SQL_ERROR", "aggregate"),
    ("checks: [{require: columns(*) > 0}]", "SQL_ERROR", "several conditions"),
    ("checks: [{require: x > }]", "SQL_SYNTAX", "check 'x >'"),
    ("checks: [{require: x > 0) or (true}]", "INVALID_VALUE", "one SQL condition"),
    ("checks: [{require: x > random()}]", "VOLATILE", "random()"),
    ("checks: [{query: from 'a.csv'}]", "UNTRACKED_INPUT", "sources:"),
    ("checks: [{query: select z from other}]", "SQL_ERROR", "z"),
    ("checks: [{query: drop table other}]", "NOT_A_QUERY", "query"),
    ("checks: [{query: from this, on_violation: quarantine}]", "INVALID_VALUE", "names no rows"),
    ("checks: [{name: n}]", "INVALID_VALUE", "exactly one"),
    ("checks: [{name: n, require: x}, {name: N, require: y}]", "DUPLICATE_NAME", "'N'"),
    ("on_violation: drop", "INVALID_VALUE", "fail, hold, quarantine or warn"),
    ("edge: {from: x, to: X}", "INVALID_VALUE", "two different columns"),
    ("edge: {from: x, to: y}", "INVALID_VALUE", "needs 'references'"),
    ("{kind: view, checks: [{require: x > 0}]}", "INVALID_VALUE", "make it a table"),
]


def test_check_names_the_place_and_cause_of_a_fault_and_refresh_agrees(project):
    project.models(other="select 1 as id, 'a' as name")
    for header, code, words in FAULTS:
        project.models(a=f"/* headrace\n{header}\n*/\nselect 1 as x, 2 as y")
        for command in ("check", "refresh"):
            error = project.refusal(command, exits=None)
            assert (error["code"], error["file"], error["line"]) == (code, "models/a.sql", 2), error
            assert words in error["message"], error


def test_keys_and_edges_are_listed(project):
    person = {"references": "people.id"}
    project.models(
        people=with_header("select 1 as id", columns={"id": {"unique": True}}),
        follows=with_header(
            "select 1 as a, 1 as b",
            columns={"a": person, "b": person},
            edge={"from": "a", "to": "b"},
        ),
    )
    keys = {node["name"]: node["keys"] for node in project.json("graph")["nodes"]}
    assert keys["people"] == {"unique": [["id"]], "references": [], "edge": None}
    assert keys["follows"]["references"][1] == {"column": "b", "table": "people", "target": "id"}
    assert keys["follows"]["edge"] == {"from": "a", "to": "b"}


def test_a_run_records_the_columns_that_were_gained_lost_or_retyped(project):
    def changes(report, model):
        return {tuple(change.values()) for change in report.model(model)["column_changes"]}

    project.models(a="select 1 as x, 2 as y", v=view("select 1 as x"))
    project.refresh()
    project.models(a="select 'a' as x, true as z", v=view("select 1 as x, 2 as y"))
    report = project.json("show", project.refresh()["run"])
    assert changes(report, "a") == {
        ("x", "INTEGER", "VARCHAR"),
        ("z", None, "BOOLEAN"),
        ("y", "INTEGER", None),
    }
    assert changes(report, "v") == {("y", None, "INTEGER")}
    project.models(a="select 1 as x, 2 as y")
    assert ("z", "BOOLEAN", None) in changes(project.refresh(), "a")


@pytest.mark.parametrize("key", ["n", "n * 1000003", "md5(n::varchar)", "-n / 7"])
def test_one_repeat_among_many_keys_is_found_in_any_part(project, key):
    def write(file, numbers):
        path = project.write(f"data/{file}.parquet", b"")
        duckdb.execute(f"copy (select {key} as id from ({numbers}) as t(n)) to '{path}'")

    source = {"path": "data/*.parquet", "columns": {"id": {"unique": True}}}
    project.configure(sources={"raw": {"events": source}})
    write(1, "from range(70000) union all select 69999")
    assert violations_of(project.refresh(exits=1)["sources"][0]) == {"unique(id)": 2}
    write(1, "from range(70000)")
    project.refresh()
    for numbers in ("from range(69999, 140000)", "select 5"):
        write(2, numbers)
        assert violations_of(project.refresh(exits=1)["sources"][0]) == {"unique(id)": 2}
        write(2, "from range(70000, 140000)")
        project.refresh()


def test_a_sample_only_warns_of_references_and_queries(project):
    path = project.write("data/ids.parquet", b"")
    duckdb.execute(f"copy (select range as id from range(20000)) to '{path}'")
    project.configure(sources={"raw": {"ids": "data/ids.parquet"}})
    check_orders(
        project,
        "select range as id from range(100)",
        columns={"id": {"references": "raw.ids.id", "on_violation": "quarantine"}},
        checks=[{"name": "whole", "query": "select count(*) as n from raw.ids having n < 20000"}],
    )
    orders = project.json("preview").model("orders")
    assert [each["on_violation"] for each in orders["violations"]] == ["warn", "warn"]
    assert orders["rows"] == 100
    assert violations_of(project.json("preview", "--full").model("orders")) == {}


def test_a_bound_with_a_time_of_day_is_refused_for_a_date(project):
    columns = {"day": {"min": "2026-01-01 12:00"}}
    project.models(m=with_header("select date '2026-01-01' as day", columns=columns))
    assert "time of day" in project.refusal("check", exits=2)["message"]
