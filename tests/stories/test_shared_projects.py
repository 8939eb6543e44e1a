"""One project reads another's models."""

import pytest

from tests.stories.project import Project, view

KEEP_LITTLE = {"newest": 1, "daily_days": 0, "manual_days": 0}


@pytest.fixture
def reader(shop, tmp_path):
    """Reads the shop, which is shared and has no release yet."""
    shop.configure(shared=True, retention=KEEP_LITTLE)
    shop.models(top=view("select max(amount) as amount from orders"))
    with Project(tmp_path / "finance") as made:
        made.configure(name="finance", workspace="../shop/.headrace", retention=KEEP_LITTLE)
        made.models(sales="select sum(amount) as amount from shop.large", best="from Shop.top")
        yield made


def test_only_the_models_of_a_shared_project_can_be_read(shop, reader):
    shop.configure(shared=False)
    shop.refresh()
    error = reader.refusal("publish", exits=2)
    assert (error["code"], error["file"], error["line"]) == ("NOT_SHARED", "models/best.sql", 1)
    shop.configure(shared=True)
    shop.json("publish")
    assert reader.json("publish")["pins"] == {"shop": "1.1"}
    reader.models(best="from shop.larg")
    assert "did you mean 'large'" in reader.refusal("publish", exits=2)["message"]


def test_a_table_is_empty_until_the_shared_project_has_a_run(shop, reader):
    shop.json("publish")
    report = reader.refresh()
    assert report["shared"] == [{"project": "shop", "release": "1.0", "run": None}]
    assert "no run that fits its release 1.0" in report["sources"][0]["reason"]
    assert reader.rows("from best") == []

    run = shop.refresh()["run"]
    assert reader.json("status").having(stale=True) == {"sales", "best"}
    assert reader.json("plan").having(action="run") == {"sales", "best"}
    assert reader.refresh()["shared"][0]["run"] == run
    assert reader.rows("from sales, best") == [(40, 25)]
    shop.refresh()
    assert reader.refresh()["unchanged"]


def test_a_run_reads_the_newest_shared_run_by_its_time_in_the_pinned_line(shop, reader):
    first = shop.refresh()
    reader.refresh()
    shop.configure(vars={"floor": 20})
    second = shop.refresh()["run"]
    shop.json("preview", "--var", "floor=0")
    shop.models(large="select id, amount * 100 as amount from orders")
    shop.json("publish", "--major")
    third = shop.refresh()["run"]

    assert reader.refresh()["shared"] == [{"project": "shop", "release": "1.0", "run": second}]
    assert reader.value("from sales") == 25
    assert reader.refresh("--as-of", first["as_of"])["shared"][0]["run"] == first["run"]
    assert reader.json("publish")["pins"] == {"shop": "2.0"}
    assert reader.refresh()["shared"][0]["run"] == third
    assert reader.value("from sales") == 4500


def test_a_shared_run_is_kept_for_as_long_as_a_run_that_read_it(shop, reader):
    first = shop.refresh()["run"]
    reader.refresh()
    shop.refresh("--var", "floor=20")
    assert shop.json("gc")["expired"] == []

    reader.refresh()
    reader.run("gc")
    assert shop.json("gc")["expired"] == [first]
    assert reader.value("from sales") == 25
    assert reader.json("verify")["ok"]
    assert shop.json("verify")["ok"]


def test_a_run_is_refused_if_all_that_fit_have_expired(shop, reader):
    shop.refresh()
    reader.json("publish")
    shop.configure(vars={"floor": 20})
    shop.json("publish", "--major")
    shop.refresh()
    shop.run("gc")
    assert reader.refresh(exits=1)["error"]["code"] == "RUN_EXPIRED"
    assert reader.live() is None


def test_a_model_that_a_minor_release_dropped_does_not_read_as_empty(shop, reader):
    shop.refresh()
    reader.refresh()
    shop.run("rename", "large", "big")
    shop.refresh()
    error = reader.refresh(exits=1)["error"]
    assert error["code"] == "UNKNOWN_TABLE"
    assert "release 1.1 of project shop no longer has the model 'large'" in error["message"]
    assert reader.value("from sales") == 40
    reader.models(sales="select sum(amount) + 1 as amount from shop.big")
    reader.refresh()
    assert reader.value("from sales") == 41


def test_what_is_withdrawn_is_not_read_through_a_view_or_once_archived(shop, reader):
    shop.refresh()
    reader.refresh()
    shop.run("demote", "orders")
    assert "has demoted orders" in reader.refresh(exits=1)["error"]["message"]
    shop.run("promote", "orders")
    reader.refresh()
    shop.run("demote", "large")
    shop.run("archive", "large", "--confirm", "DELETE")
    assert "has archived large" in reader.refresh(exits=1)["error"]["message"]
