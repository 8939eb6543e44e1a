"""Selectors, and the tables that a partial refresh carries."""

import pytest

from tests.stories.project import view, with_header


@pytest.mark.parametrize(
    ("arguments", "chosen"),
    [
        ("--select large", "large"),
        ("--select +large", "raw.orders orders large"),
        ("--select large+", "large total"),
        ("--select 1+total", "large total"),
        ("--select raw.customers+", "raw.customers names report"),
        ("--select tag:daily", "report"),
        ("--select path:models/marts", "report"),
        ("--select total names", "total names"),
        ("--select +total,orders+", "orders large total"),
        ("--select +total --exclude +orders", "large total"),
    ],
)
def test_selectors(shop, arguments, chosen):
    shop.write("models/marts/report.sql", with_header("from names", tags=["daily"]))
    nodes = shop.json("graph", *arguments.split())["nodes"]
    assert {node["name"] for node in nodes} == set(chosen.split())


@pytest.mark.parametrize("flag", ["--select", "--exclude"])
def test_a_selector_that_matches_nothing_is_refused(shop, flag):
    error = shop.refusal("refresh", flag, "totl", exits=2)
    assert error["code"] == "UNKNOWN_MODEL"
    assert "'total'" in error["message"]
    assert shop.runs() == []


def test_select_refreshes_all_that_it_reads_and_carries_the_rest(shop):
    shop.refresh()
    shop.append("data/orders.csv", "4,2,100\n")
    report = shop.refresh("--select", "large")
    assert report.computed == {"orders", "large"}
    assert report.having(action="carried") == {"total", "names"}
    assert shop.value("from total") == 40
    assert shop.json("status").having(stale=True) == {"total"}
    assert "stale" in shop.run("status").stdout

    assert shop.refresh().computed == {"total"}
    assert shop.json("status").having(stale=True) == set()


def test_an_excluded_model_is_carried_and_its_readers_read_that(shop):
    shop.refresh()
    report = shop.refresh("--exclude", "large", "--var", "floor=20")
    assert report.model("large")["action"] == "carried"
    assert shop.value("from total") == 40
    assert shop.json("status").having(stale=True) == {"large", "total"}


def test_an_edited_model_that_was_carried_runs_later(shop):
    shop.refresh()
    shop.models(total="select 1 as amount from large")
    shop.refresh("--select", "names")
    assert shop.json("status").model("total")["reason"] == "SQL changed"
    assert shop.refresh().computed == {"total"}


def test_select_steps_around_a_broken_model(shop):
    shop.models(total="select nope from large", v=view("from total"))
    assert shop.refresh("--select", "names").computed == {"names"}
    assert shop.value("select count(*) from names") == 2


def test_status_sees_files_that_have_not_landed(shop):
    shop.refresh()
    shop.append("data/customers.csv", "3,Cy\n")
    status = shop.json("status")
    assert [source["name"] for source in status["sources"] if source["stale"]] == ["raw.customers"]
    assert status.having(stale=True) == {"names"}


@pytest.mark.parametrize("after_a_partial_run", [False, True])
def test_a_table_that_no_run_has_built_is_empty_with_a_notice(shop, after_a_partial_run):
    shop.models(v=view("from large"))
    if after_a_partial_run:
        shop.refresh("--select", "names")
    for table in ("large", "v"):
        answer = shop.json("query", f"from {table}")
        assert (answer["columns"], answer["rows"]) == (["id", "amount"], [])
        assert "no data yet" in answer["notices"][0]
    assert "no data yet" in shop.run("query", "from total").stderr
    assert shop.json("status").model("total")["reason"] == "no data yet"


def test_a_broken_view_is_not_published_even_if_it_is_not_selected(shop):
    shop.models(ids=view("select id from orders"))
    shop.refresh()
    shop.models(ids=view("select nope from orders"))
    assert shop.refresh("--select", "names", exits=1)["error"]["file"] == "models/ids.sql"
    assert len(shop.rows("from ids")) == 3


def test_a_pin_is_not_dropped_when_its_table_becomes_a_view(shop):
    shop.run("pin", shop.refresh()["run"], "names")
    shop.models(names=view("select name from raw.customers"))
    assert "unpin names" in shop.refresh(exits=1)["error"]["message"]


def test_a_replay_cannot_be_pinned(shop):
    replay = shop.refresh("--as-of", shop.refresh()["as_of"])
    assert "never becomes live" in shop.refusal("pin", replay["run"])["message"]
