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


def test_a_preview_does_the_work_but_gives_no_approval(waiting):
    assert "daily" in waiting.json("preview", "--full").computed
    assert "headrace approve daily" in waiting.json("plan").model("daily")["reason"]
    assert waiting.refresh().model("daily")["action"] == "carried"
    assert totals(waiting) == {6: 6, 7: 7}
    assert waiting.json("approve").computed == set()
    assert totals(waiting) == {6: 12, 7: 14}

    for rate in (1, 2):
        waiting.configure(vars={"rate": rate})
        assert "approve" not in waiting.json("plan").model("daily")["reason"]
        assert waiting.refresh().model("daily")["action"] == "reused"
        assert totals(waiting) == {6: 6 * rate, 7: 7 * rate}


def test_a_setting_restates_and_so_waits(waiting):
    waiting.configure(settings={"fx": {"columns": {"rate": "integer"}, "rows": [{"rate": 1}]}})
    sql = SCALED.replace("$rate", "(select rate from settings.fx)")
    waiting.models(daily=interval(sql, needs_approval=True))
    waiting.refresh()
    waiting.run("settings", "set", "fx", "rate=3", "--yes")
    assert [each["reason"] for each in waiting.json("plan")["views"]] == ["its rows changed"]
    assert "setting fx changed; its restatement" in waiting.refresh().model("daily")["reason"]
    assert totals(waiting) == {6: 6, 7: 7}
    assert "every interval is restated" in waiting.json("approve").model("daily")["reason"]
    assert totals(waiting) == {6: 18, 7: 21}


def test_a_demoted_table_waits_for_no_approval(shop):
    shop.refresh()
    shop.run("demote", "names")
    shop.refresh()
    assert shop.refusal("approve")["code"] == "NOTHING_TO_APPROVE"
