"""`rename`: the files, the workspace, and that it is all or nothing."""

import signal
import sqlite3

import pytest

from tests.stories.project import ENDLESS, view, wait_until, with_header

KEEP_NOTHING = {"newest": 0, "daily_days": 0, "manual_days": 0}

# Each reads `orders`, which becomes `sales`.
READERS = {
    "select orders.id, orders.amount from orders": "select sales.id, sales.amount from sales",
    "select o.id -- orders\nfrom ORDERS o where 'orders' > ''": (
        "select o.id -- orders\nfrom sales o where 'orders' > ''"
    ),
    'select main.orders.id from main."orders"': 'select main.sales.id from main."sales"',
    "select sum(orders.id) from orders": "select sum(orders.id) from sales as orders",
    "select orders from orders": "select orders from sales as orders",
    "select count(*) as sales from orders": "select count(*) as sales from sales as orders",
    "with orders as (from orders) from orders": "with orders as (from sales as orders) from orders",
    "with sales as (select 0 id) from orders, sales s(n)": (
        "with sales as (select 0 id) from main.sales as orders, sales s(n)"
    ),
    "select 'é' as e, id from query_table('orders')": (
        "select 'é' as e, id from query_table('sales')"
    ),
    "from raw.orders semi join orders o using (id)": "from raw.orders semi join sales o using (id)",
    "select sales.n from orders, 'sales.csv'": "select sales.n from sales as orders, 'sales.csv'",
    "select orders.n from 'orders.csv' where 1 in (select id from orders)": (
        "select orders.n from 'orders.csv' where 1 in (select id from sales as orders)"
    ),
    "pivot orders on customer using sum(amount)": (
        "pivot sales as orders on customer using sum(amount)"
    ),
    "select orders.id from raw.orders where id in (select orders.id + 1 n from orders)": (
        "select orders.id from raw.orders where id in (select orders.id + 1 n from sales as orders)"
    ),
}


def text_of(project, name):
    return (project.root / name).read_bytes().decode()


def files_of(project):
    paths = (path for path in project.root.rglob("*") if ".headrace" not in path.parts)
    return {path: path.read_bytes() for path in paths if path.is_file()}


def test_readers_are_rewritten_and_reused_and_equal_a_full_computation(shop):
    shop.models(**{f"r{n}": sql for n, sql in enumerate(READERS)})
    shop.write(
        "macros/m.sql", "create macro one() as 1;\ncreate macro all_of() as table from orders;"
    )
    shop.models(seen=view("select orders.id from orders"), deep="from seen, all_of() a(x, y, z)")
    for name in ("orders", "sales"):
        shop.write(f"{name}.csv", "n\n1\n")
    before = shop.refresh()
    shop.run("rename", "orders", "sales")
    assert [text_of(shop, f"models/r{n}.sql") for n in range(len(READERS))] == list(
        READERS.values()
    )
    assert shop.value("select count(*) from sales, seen") == 9
    assert shop.refusal("query", "from orders")["code"] == "UNKNOWN_TABLE"
    assert shop.json("status").having(stale=True) == set()

    after = shop.refresh()
    assert (after.computed, after["unchanged"]) == (set(), False)
    assert shop.json("why", "sales")["computed_in"] == before["run"]
    assert shop.value("select count(*) from orders", "--run", before["run"]) == 3
    assert all(
        "same rows as before" in model["notes"] for model in shop.refresh("--everything")["models"]
    )


def test_a_field_of_a_struct_with_the_same_name_is_left_alone(shop):
    sql = "select orders.field from nested where 1 in (select id from {})"
    shop.models(nested="select {'field': 7} as orders", reader=sql.format("orders"))
    shop.refresh()
    shop.run("rename", "orders", "sales")
    assert text_of(shop, "models/reader.sql") == sql.format("sales as orders")


def test_a_pinned_run_shows_its_views_under_the_new_names(shop):
    shop.models(seen=view("select main.orders.id from main.orders"))
    first = shop.refresh()["run"]
    shop.models(seen=view("select sum(orders.id) from orders"))
    shop.refresh()
    shop.run("rename", "orders", "sales")
    assert shop.value("from seen") == 6
    shop.run("pin", first)
    assert shop.rows("from seen natural join sales order by id limit 1") == [(1, 1, 5)]


def test_it_waits_for_a_published_release_to_run(shop):
    shop.refresh()
    shop.models(extra="select 1 as n")
    shop.run("publish")
    assert shop.refusal("rename", "orders", "sales")["code"] == "WAITS_FOR_REFRESH"


def test_a_reader_whose_column_is_titled_after_the_table_is_computed_again(shop):
    shop.models(titled="select (select max(id) from orders)")
    shop.refresh()
    assert "titled" in shop.json("rename", "orders", "sales")["notices"][0]
    assert shop.refresh().computed == {"titled"}


def test_headers_tests_and_config_follow_with_their_comments_and_line_ends(shop):
    header = (
        "\ufeff/* headrace\r\ndescription: NAME_NOT\r\ncolumns:\r\n  id: {references: 'NAME.id'} "
        " # é NAME_NOT\r\n"
        "checks:\r\n  - query: |  # NAME_NOT\r\n      select 'NAME_NOT' as n from this\r\n      "
        "anti join NAME using (id)\r\n"
        "  - require: id in (select id from NAME)\r\n*/\r\nselect id from NAME\r\n"
    )
    config = (
        "name: shop  # NAME_NOT\nvars: {floor: 10}\ndefaults:\n  models/NAME.sql: {tags: "
        "[NAME_NOT]}\nsources:\n  raw:\n"
        "    NAME_NOT: data/NAME_NOT.csv\n    customers:\n      path: data/customers.csv\n"
        "      columns: {id: {references: NAME.id}}\n"
    )
    tests = (
        "- {name: NAME_NOT, model: &NAME_NOT NAME, given: {raw.NAME_NOT: []}, expect: []}\n"
        '- {model: *NAME_NOT, expect: []}\n- {model: large, given: {"NAME": []}, expect: []}\n'
    )
    texts = {"models/child.sql": header, "headrace.yaml": config, "tests/t.yaml": tests}
    for name, text in texts.items():
        shop.write(name, text.replace("NAME_NOT", "orders").replace("NAME", "orders"))
    shop.refresh()
    shop.run("rename", "orders", "sales")
    for name, text in texts.items():
        assert text_of(shop, name) == text.replace("NAME_NOT", "orders").replace("NAME", "sales")
    assert shop.json("test")["passed"] == 3
    assert shop.refresh().computed == set()


def test_pasts_pins_and_demotion_follow_and_gc_loses_no_row(shop):
    shop.models(
        latest=with_header("from orders", kind="merge", key="id"),
        states=with_header("from latest", kind="history", key="id"),
    )
    first = shop.refresh()["run"]
    shop.run("pin", first, "total")
    shop.write("data/orders.csv", "id,customer,amount\n1,1,50\n")
    shop.refresh()
    shop.configure(retention=KEEP_NOTHING)
    shop.refresh()
    shop.run("demote", "names")
    for old, new in [
        ("latest", "x"),
        ("states", "latest"),
        ("x", "states"),
        ("total", "frozen"),
        ("names", "gone"),
        ("orders", "sales"),
    ]:
        shop.run("rename", old, new)
        shop.run("gc")
    assert shop.value("from total", "--run", first) == 40
    assert shop.refusal("query", "from gone")["code"] == "WITHDRAWN"
    assert shop.refresh().computed == set()
    shop.write("data/orders.csv", "id,customer,amount\n4,1,60\n")
    shop.refresh()
    shop.run("gc")
    assert shop.rows(
        "select (select count(*) from states), (select count(*) from latest), * from frozen"
    ) == [(4, 5, 40)]
    shop.run("verify")


def test_intervals_and_updates_from_the_change_go_on(project):
    project.configure(sources={"raw": {"events": "data/*.csv"}})
    for day in range(1, 6):
        project.write(f"data/{day}.csv", f"ts,n\n2026-05-0{day} 10:00:00,{day}\n")
    project.models(
        a="from raw.events",
        m="select ts + interval 9 days as ts, n from raw.events",
        sums="select n % 2 as odd, sum(n) as n from a as e group by all",
        bare="select n % 2 as odd, sum(a.n) as n from a group by all",
        daily=with_header(
            "select ts::date as day, sum(n) as n from (from a union all from m) group by all",
            kind="interval",
            grain="day",
            by="day",
            inputs={name: {"time_column": "ts"} for name in "am"},
        ),
    )
    project.refresh()
    project.run("rename", "a", "z")
    project.run("rename", "daily", "days")
    project.write("data/late.csv", "ts,n\n2026-05-02 11:00:00,7\n")
    report = project.refresh("--verify")
    assert report.model("days")["intervals"] == 2
    assert report.having(action="computed") <= {"bare"}


def test_an_edit_that_no_run_has_seen_is_still_computed_and_an_undone_one_is_not_mistaken(shop):
    shop.models(a="select 1 as n", b="select 2 as n", gap="select a.n - b.n as n from a, b")
    shop.refresh()
    shop.models(gap="select 0 as n")
    for old, new in [("a", "t"), ("b", "a"), ("t", "b")]:
        shop.run("rename", old, new)
    shop.models(gap="select a.n - b.n as n from a, b")
    shop.refresh()
    assert shop.value("from gap") == 1


def test_a_workspace_follows_files_that_were_renamed_elsewhere(shop):
    shop.models(latest=with_header("from orders", kind="merge", key="id"))
    shop.refresh()
    (shop.root / "models/latest.sql").rename(shop.root / "models/newest.sql")
    shop.write("data/orders.csv", "id,customer,amount\n4,1,60\n")
    shop.run("rename", "latest", "newest")
    shop.refresh()
    assert shop.value("select count(*) from newest") == 4


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("orders", "Large", "DUPLICATE_NAME"),
        ("orders", "select", "USAGE"),
        ("orders", "../x", "USAGE"),
        ("raw.orders", "x", "UNKNOWN_MODEL"),
        ("ordrs", "x", "UNKNOWN_MODEL"),
        ("names", "x", "SQL_SYNTAX"),
    ],
)
def test_a_refusal_changes_no_file(shop, old, new, code):
    shop.models(awkward="select 1 as x from (table names)")
    before = files_of(shop)
    assert shop.refusal("rename", old, new, exits=None)["code"] == code
    assert files_of(shop) == before


def test_it_is_refused_while_a_run_writes(shop):
    shop.models(endless=ENDLESS)
    shop.start_refresh()
    assert shop.refusal("rename", "endless", "x")["code"] == "BUSY"


def test_the_next_command_undoes_one_that_was_killed_half_way(shop):
    shop.refresh()
    before = files_of(shop)
    catalog = sqlite3.connect(shop.root / ".headrace/catalog.db", isolation_level=None)
    catalog.execute("begin immediate")
    process = shop.start("rename", "orders", "sales")
    wait_until((shop.root / "models/sales.sql").exists)
    process.send_signal(signal.SIGKILL)
    process.wait()
    catalog.close()
    assert shop.refresh()["unchanged"]
    assert files_of(shop) == before
