"""The live pointer, pins, replays and request keys."""

from tests.stories.project import view


def add_order(shop, amount=100):
    shop.append("data/orders.csv", f"9,2,{amount}\n")
    return shop.refresh()


def test_the_newest_run_is_live_and_older_ones_stay_readable(shop):
    first, second = shop.refresh()["run"], add_order(shop)["run"]
    assert [(run["run"], run["status"], run["live"]) for run in shop.runs()] == [
        (second, "complete", True),
        (first, "complete", False),
    ]
    assert (shop.value("from total"), shop.value("from total", "--run", first)) == (140, 40)
    assert shop.value("from total", "--run", first[-8:]) == 40
    assert shop.refusal("query", "from total", "--run", "nope")["code"] == "UNKNOWN_RUN"


def test_as_of_reproduces_the_past_lands_nothing_and_is_not_live(shop):
    first = shop.refresh()
    live = add_order(shop)["run"]
    shop.append("data/orders.csv", "10,2,1000\n")
    shop.models(total="select sum(amount) + 1 as amount from large")
    replay = shop.refresh("--as-of", first["as_of"])
    assert (replay["as_of"], replay["live"]) == (first["as_of"], False)
    assert replay.computed == {"total"}
    assert shop.value("from total", "--run", replay["run"]) == 41
    assert (shop.live(), shop.value("from total")) == (live, 140)

    assert shop.refresh()["live"] is True
    assert shop.value("from total") == 1141


def test_as_of_never_reads_newer_data(shop):
    first = shop.refresh()
    assert shop.refresh("--as-of", "2001-01-01", exits=1)["error"]["code"] == "VERSION_GONE"
    shop.write("data/orders.csv", "id,customer,amount\n1,1,50\n")
    shop.configure(retention={"newest": 1, "daily_days": 0, "manual_days": 0})
    shop.refresh()
    shop.run("gc")
    assert shop.refresh("--as-of", first["as_of"], exits=1)["error"]["code"] == "VERSION_GONE"


def test_as_of_needs_a_time_in_the_past(shop):
    for time in ("9999-01-01", "yesterday", "2020-02-30", "2020-01-01T25:00"):
        assert shop.refusal("refresh", "--as-of", time, exits=2)["code"] == "USAGE"


def test_a_repeated_key_returns_the_first_run(shop):
    first = shop.refresh("--key", "night")["run"]
    shop.append("data/orders.csv", "4,2,100\n")
    assert shop.refresh("--key", "night")["run"] == first
    assert (len(shop.runs()), shop.value("from total")) == (1, 40)
    assert shop.refresh("--key", "day")["run"] != first

    shop.models(total="from nowhere")
    assert shop.refresh("--key", "night")["run"] == first


def test_a_repeated_key_returns_a_failure_too(project):
    project.models(a="select error('no')")
    first = project.refresh("--key", "k", exits=1)["run"]
    project.models(a="select 1")
    assert project.refresh("--key", "k", exits=1)["run"] == first


def test_refreshes_go_on_behind_a_pinned_run(shop):
    first = shop.refresh()["run"]
    add_order(shop)
    shop.run("pin", first)
    assert add_order(shop)["live"] is False
    assert shop.value("from total") == 40
    status = shop.json("status")
    assert (status["live"], status["pinned"]) == (first, True)
    assert status.having(stale=True) == {"orders", "large", "total"}
    shop.run("unpin")
    assert shop.value("from total") == 240


def test_a_pinned_model_is_carried_and_its_readers_are_computed_from_it(shop):
    first = shop.refresh()["run"]
    add_order(shop)
    shop.run("pin", first, "LARGE")
    shop.models(total="select sum(amount) + 1 as amount from large")
    assert add_order(shop).model("large")["action"] == "carried"
    assert shop.rows("select amount, (select count(*) from orders) from total") == [(41, 5)]
    assert "large" in shop.json("status").having(stale=True)
    shop.run("unpin", "large")
    shop.refresh()
    assert shop.value("from total") == 241


def test_only_stored_tables_of_complete_runs_can_be_pinned(shop):
    shop.models(v=view("from total"))
    shop.refresh()
    shop.models(total="select error('no')")
    failed = shop.refresh(exits=1)["run"]
    assert shop.refusal("pin", failed)["code"] == "RUN_NOT_COMPLETE"
    assert shop.refusal("pin", "live", "orders", "v")["code"] == "UNKNOWN_MODEL"
    assert shop.refusal("unpin", "orders")["code"] == "UNKNOWN_MODEL"
    assert shop.json("status")["pinned_models"] == {}


def test_a_view_reads_the_clock_as_of_its_run(shop):
    shop.models(stamped="select now() as t", v=view("select now() as t"))
    shop.refresh()
    assert shop.value("select v.t = stamped.t from v, stamped") is True
