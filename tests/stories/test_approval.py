"""A restatement that waits for `approve`."""

import pytest

from tests.stories.test_intervals import DAILY, declare, interval, land, ran, totals

SCALED = DAILY.replace("sum(amount)", "sum(amount * $rate)")


@pytest.fixture
def waiting(project):
    declare(project)
    for day in (6, 7):
        land(project, day, f"0{day} 12:00:00,{day}")
    project.configure(vars={"rate": 1})
    project.models(
        daily=interval(SCALED, needs_approval=True), total="select sum(total)::int from daily"
    )
    project.refresh()
    project.configure(vars={"rate": 2})
    return project


def test_old_rows_serve_until_the_restatement_is_approved(waiting):
    assert waiting.json("plan").model("daily")["action"] == "reuse"
    for _ in range(2):
        model = waiting.refresh().model("daily")
        assert model["action"] == "carried"
        assert "var rate changed" in model["reason"]
        assert "headrace approve daily" in model["reason"]
        assert (totals(waiting), waiting.value("from total")) == ({6: 6, 7: 7}, 13)
        land(waiting, 8, "08 12:00:00,8")
    assert "headrace approve daily" in waiting.json("status").model("daily")["reason"]
    waiting.run("gc")
    assert waiting.json("approve", "DAILY").model("daily")["intervals"] == 3
    assert (totals(waiting), waiting.value("from total")) == ({6: 12, 7: 14, 8: 16}, 42)
    assert waiting.refusal("approve")["code"] == "NOTHING_TO_APPROVE"


def test_new_rows_and_new_sql_need_no_approval(waiting):
    waiting.configure(vars={"rate": 1})
    land(waiting, 8, "08 12:00:00,8")
    assert ran(waiting) == 1
    waiting.models(daily=interval(SCALED.replace("$rate", "$rate * 3"), needs_approval=True))
    assert ran(waiting) == 3


def test_a_backfill_does_not_get_around_the_approval(waiting):
    report = waiting.json(
        "backfill", "daily", "--from", "2026-05-06", "--to", "2026-05-07", exits=1
    )
    assert "headrace approve daily" in report["error"]["message"]
    assert totals(waiting) == {6: 6, 7: 7}


def test_approving_keeps_the_vars_of_the_run_that_waits(waiting):
    waiting.refresh("--var", "rate=5")
    assert waiting.refusal("approve", "total")["code"] == "NOTHING_TO_APPROVE"
    waiting.run("approve")
    assert totals(waiting) == {6: 30, 7: 35}
