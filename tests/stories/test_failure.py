"""A failed run publishes nothing, says why, and loses no finished work."""

import pytest

from tests.stories.project import ENDLESS, with_header


def test_a_failure_publishes_nothing_and_what_succeeded_is_kept(shop):
    live = shop.refresh()["run"]
    shop.append("data/orders.csv", "4,2,100\n")
    shop.models(total=with_header("select\n  sum(amont) as amount\nfrom large", owner="ann"))
    report = shop.refresh(exits=1)
    error = report.model("total")["error"]
    assert (report["status"], report.having(status="failed")) == ("failed", {"total"})
    assert (error["code"], error["file"], error["line"]) == ("SQL_ERROR", "models/total.sql", 5)
    assert "amount" in error["message"]

    assert (shop.live(), shop.value("select count(*) from orders")) == (live, 3)
    refusal = shop.refusal("query", "from orders", "--run", report["run"])
    assert refusal["code"] == "RUN_NOT_COMPLETE"
    assert shop.json("status")["last_failure"]["run"] == report["run"]
    assert "models/total.sql:5" in shop.run("show", report["run"]).stderr

    shop.models(total="select sum(amount) as amount from large")
    shop.run("gc")
    assert shop.refresh().computed == {"total"}
    assert shop.value("from total") == 140


def test_the_first_failure_cancels_the_other_models(project):
    project.models(slow=ENDLESS, bad="select 'x'::int as x", reader="from bad")
    report = project.refresh("--threads", "2", exits=1)
    assert report.having(status="failed") == {"bad"}
    assert report.having(status="cancelled") == {"slow", "reader"}


def test_keep_going_shows_every_failure(project):
    project.models(a="select error('one')", b="select error('two')", c="select 1 as x", d="from a")
    report = project.refresh("--keep-going", "--threads", "1", exits=1)
    assert (report.having(status="failed"), report.computed) == ({"a", "b"}, {"c"})
    errors = project.run("refresh", "--keep-going", exits=1).stderr
    assert "models/a.sql" in errors
    assert "models/b.sql" in errors
    assert project.live() is None


@pytest.mark.parametrize("rows", [10, 500_000])
def test_a_failure_at_the_last_row_leaves_no_part(project, rows):
    project.models(a=f"select if(range = {rows - 1}, error('late'), range) as x from range({rows})")
    assert "late" in project.refresh(exits=1)["error"]["message"]
    assert project.stored_files() == set()
