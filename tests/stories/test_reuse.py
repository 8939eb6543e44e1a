"""What runs after a change, and what does not."""

import pytest

from tests.stories.project import view, with_header

ALL = {"orders", "large", "total", "names"}


def table(rows, columns="n, s"):
    return f"from (values {rows}) t({columns})"


def test_a_refresh_that_changes_nothing_writes_no_table(shop):
    assert shop.refresh().computed == ALL
    files = shop.stored_files()
    report = shop.refresh()
    assert report["unchanged"] is True
    assert report.having(action="reused") == ALL
    assert shop.stored_files() == files
    assert shop.run("refresh").stdout.splitlines()[0] == "4 models reused"


def test_comments_layout_and_descriptions_wake_nothing(shop):
    shop.refresh()
    sql = "-- all of it\nSELECT\n  sum( amount ) /* net */ AS amount\nFROM large;\n"
    shop.models(total=with_header(sql, description="Takings.", owner="ann", tags=["x"]))
    assert shop.refresh().computed == set()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select 'a b' as x", "select 'a  b' as x"),
        ("select 'a' as x", "select 'A' as x"),
        ("select 1 as x", "select 1 as X"),
        ("select 0.1 as x", "select 0.1e0 as x"),
        ("select 1.0 as x", "select 1.00 as x"),
        ("select '--a' as x", "select '--b' as x"),
    ],
)
def test_a_small_edit_that_matters_is_noticed(project, before, after):
    project.models(a=before, b="from a")
    project.refresh()
    project.models(a=after)
    assert project.refresh().computed == {"a", "b"}


def test_undoing_an_edit_costs_nothing(shop):
    first = shop.refresh()
    shop.refresh("--var", "floor=20")
    report = shop.refresh()
    assert report.computed == set()
    assert report["unchanged"] is False
    assert report.model("total")["version"] == first.model("total")["version"]
    assert shop.value("from total") == 40


def test_everything_ignores_all_keys(shop):
    shop.refresh()
    assert shop.refresh("--everything").computed == ALL


def test_the_same_rows_in_another_order_wake_no_reader(project):
    project.models(a=table("(1, 'a'), (2, 'b')"), b="from a")
    project.refresh()
    project.models(a=table("(2, 'b'), (1, 'a')"))
    assert project.refresh().computed == {"a"}


@pytest.mark.parametrize("rows", [5, 300_000])
def test_a_closing_order_by_sets_the_order_and_wakes_no_reader(project, rows):
    project.models(a=f"from range({rows}) t(n) order by n", b="select sum(n) as n from a")
    project.refresh()
    project.models(a=f"from range({rows}) t(n) order by n desc")
    assert project.refresh().computed == {"a"}
    assert project.rows("from a") == [(n,) for n in reversed(range(rows))]


@pytest.mark.parametrize(
    ("rows", "woken"),
    [
        ("(1, 'b'), (2, 'a')", {"both"}),
        ("(1, 'a'), (2, 'c')", {"both", "texts"}),
        ("(1, 'a'), (2, 'b'), (2, 'b')", {"both", "texts", "numbers", "counted"}),
        ("(1::bigint, 'a'), (2, 'b')", {"both", "numbers"}),
    ],
    ids=["swapped", "edited", "doubled", "retyped"],
)
def test_a_reader_runs_only_if_the_columns_it_uses_changed(project, rows, woken):
    project.models(
        a=table("(1, 'a'), (2, 'b')"),
        v=view("from a"),
        both="select n, s from a",
        numbers="select n from v",
        texts="select s from a",
        counted="select count(*) as n from a",
    )
    project.refresh()
    project.models(a=table(rows))
    assert project.refresh().computed == {"a"} | woken


def test_an_added_column_wakes_only_readers_that_get_it(project):
    project.models(
        a="select 1 as n",
        b="select 1 as n, 5 as extra",
        named="select n from a",
        starred="from a",
        matched="select columns('n|ext.*') from a",
        whole_row="select a::varchar as s from a",
        joined="select count(*) as n from a natural join b",
        by_place="select #1 as x from a",
        outer_name="select (select extra from a) as x from b",
        alias="select 7 as extra, extra + 1 as x from a",
    )
    everything = project.refresh().computed
    project.models(a="select 0 as extra, 1 as n")
    assert project.refresh().computed == everything - {"b", "named"}
    assert project.rows("from joined, by_place, outer_name, alias") == [(0, 0, 0, 7, 1)]


@pytest.mark.parametrize(
    "reader",
    [
        "select n from a where s = 'a'",
        "select n from a order by s limit 1",
        "select count(*) from (select distinct * from a)",
        "select count(*) from a group by s",
        "select n from (from a except select 1, 'a')",
        "select n, rank() over (order by s) from a",
        "select n from a semi join (select 'a' as s) using (s)",
        "select first(n order by s) from a",
        "select n from a where exists (select 1 where s = 'a')",
    ],
)
def test_a_column_that_only_chooses_rows_is_used(project, reader):
    project.models(a=table("(1, 'a'), (2, 'b')"), b=reader)
    project.refresh()
    project.models(a=table("(1, 'b'), (2, 'b')"))
    assert project.refresh().computed == {"a", "b"}


def test_losing_a_column_that_an_unused_expression_names_is_an_error(project):
    project.models(a="select 1 as n, 2 as m", b="select n from (select n, m + 1 as k from a)")
    project.refresh()
    project.models(a="select 1 as n")
    assert project.refresh(exits=1).having(status="failed") == {"b"}


def test_why_names_the_part_of_the_key_that_changed(shop):
    first = shop.refresh()["run"]
    assert shop.json("why", "total")["reason"] == "first build"
    shop.models(large="select id, amount from orders where amount > $floor + 10")
    shop.refresh()
    assert shop.json("why", "large")["reason"] == "SQL changed"
    assert "large changed" in shop.run("why", "total").stdout

    why = shop.json("why", "names")
    assert (why["action"], why["computed_in"]) == ("reused", first)
    assert [read["name"] for read in why["inputs"]] == ["raw.customers"]
    assert shop.json("why", "large", "--run", first)["reason"] == "first build"
