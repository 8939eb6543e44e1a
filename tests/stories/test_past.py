"""`kind: history`, and the safety of rows that cannot be computed again."""

import pytest

from tests.stories.project import with_header

SQL = "select id, plan from raw.users"


def land(project, rows, *arguments, **options):
    project.write("data/users.csv", "id,plan\n" + rows.replace(" ", "\n") + "\n")
    return project.refresh(*arguments, **options)


def states(project, *arguments):
    sql = "select id, plan, valid_to is null from h order by id, valid_from"
    return project.rows(sql, *arguments)


@pytest.fixture
def users(project):
    """The history `h`, in which user 1 went from plan a to plan b."""
    project.configure(sources={"raw": {"users": "data/users.csv"}})
    project.models(h=with_header(SQL, kind="history", key="id"), other="select 1 as n")
    land(project, "1,a")
    land(project, "1,b")
    return project


A_B = [(1, "a", False), (1, "b", True)]
A_B_C = [(1, "a", False), (1, "b", False), (1, "c", True)]


def test_a_b_a_leaves_three_states_dated_by_their_runs(users):
    land(users, "1,a")
    first, second, third = (run["as_of"] for run in reversed(users.runs()))
    text = "strftime({}, '%Y-%m-%dT%H:%M:%S.%fZ')".format
    assert users.rows(
        f"select plan, {text('valid_from')}, {text('valid_to')} from h order by 2"
    ) == [
        ("a", first, second),
        ("b", second, third),
        ("a", third, None),
    ]


def test_a_key_that_disappears_is_closed_and_may_return(users):
    land(users, "2,a")
    assert states(users) == [(1, "a", False), (1, "b", False), (2, "a", True)]
    land(users, "1,b 2,a")
    assert states(users)[1:] == [(1, "b", False), (1, "b", True), (2, "a", True)]


def test_changed_at_dates_states_and_ignore_makes_none(project):
    def apply(plan, day, seen=0):
        keys = {"changed_at": "t", "ignore": ["seen", "t"], "delete_when": "plan = 'gone'"}
        sql = f"select 1 id, '{plan}' plan, {day}::date t, {seen} seen"
        project.models(h=with_header(sql, kind="history", key="id", **keys))
        return project.refresh(exits=None)

    apply("a", "'2020-01-01'")
    assert apply("a", "'2020-01-02'", seen=1)["unchanged"]
    apply("b", "'2020-01-03'")
    apply("gone", "'2020-01-05'")
    assert apply("c", "null")["error"]["code"] == "NULL_TIME"
    late = apply("c", "'2020-01-04'")["as_of"][:10]
    assert project.rows("select plan, valid_from::date, valid_to::date from h order by 2") == [
        ("a", "2020-01-01", "2020-01-03"),
        ("b", "2020-01-03", "2020-01-05"),
        ("c", late, None),
    ]


def test_readers_are_checked_against_its_own_columns(users):
    users.models(current="select id from h where valid_to is null")
    users.run("check")
    users.models(h=with_header("select 1 id, 2 valid_to", kind="history", key="id"))
    assert users.refusal("check", exits=2)["code"] == "DUPLICATE_COLUMN"


def test_everything_and_edits_keep_the_past(users):
    users.refresh("--everything")
    users.models(h=with_header(SQL + " where id > 0", kind="history", key="id"))
    users.refresh()
    assert states(users) == A_B
    users.models(h=with_header("select id, 5 n, plan from raw.users", kind="history", key="id"))
    users.refresh()
    assert users.rows("select plan, n from h order by valid_from") == [
        ("a", None),
        ("b", None),
        ("b", 5),
    ]


def test_a_failed_run_does_not_advance_it(users):
    users.models(reader="select error('no') n from h where plan = 'x'")
    land(users, "1,x", exits=1)
    land(users, "1,c")
    assert states(users) == A_B_C


def test_a_replay_shows_its_past_and_does_not_advance_it(users):
    replay = users.refresh("--as-of", users.runs()[-1]["as_of"])["run"]
    assert states(users, "--run", replay) == [(1, "a", True)]
    land(users, "1,c")
    assert states(users) == A_B_C


@pytest.mark.parametrize("models", [(), ("h",)], ids=["run", "model"])
def test_a_pin_loses_no_state(users, models):
    users.run("pin", users.runs()[-1]["run"], *models)
    users.refresh()
    assert states(users) == [(1, "a", True)]
    users.run("unpin")
    users.refresh("--select", "other")
    land(users, "1,c")
    assert states(users) == A_B_C


def test_two_refreshes_together_leave_one_open_row(users):
    users.write("data/users.csv", "id,plan\n1,c\n")
    for process in [users.start("refresh", "--json") for _ in range(2)]:
        users.finish(process)
    assert states(users) == A_B_C


@pytest.mark.parametrize("stand_in", [None, SQL, with_header(SQL, kind="view")])
def test_the_past_outlives_its_model_and_gc(users, stand_in):
    users.configure(retention={"newest": 1, "daily_days": 0, "manual_days": 0})
    model = (users.root / "models/h.sql").read_text()
    users.models(h=stand_in) if stand_in else users.remove("models/h.sql")
    assert "--reset h" in users.run("refresh").stderr
    land(users, "1,x")
    users.run("gc")
    users.models(h=model)
    land(users, "1,c")
    assert states(users) == A_B_C


def test_a_reset_must_be_confirmed(users):
    assert users.refusal("refresh", "--reset", "h")["code"] == "CONFIRMATION_REQUIRED"
    assert users.refusal("refresh", "--reset", "other", "--yes")["code"] == "UNKNOWN_MODEL"
    assert users.refusal("refresh", "--reset", "h", "--yes", "-s", "other")["code"] == "USAGE"
    assert states(users) == A_B
    users.refresh("--reset", "H", "--yes")
    assert states(users) == [(1, "b", True)]


def test_the_past_of_a_removed_model_can_be_reset(users):
    users.remove("models/h.sql")
    users.refresh()
    users.refresh("--reset", "h", "--yes")
    users.models(h=with_header(SQL, kind="history", key="id"))
    users.refresh()
    assert states(users) == [(1, "b", True)]


def test_another_kind_or_a_key_that_repeats_is_refused(users):
    land(users, "1,b 2,b")
    users.models(h=with_header(SQL, kind="merge", key="id"))
    assert users.refusal("refresh")["code"] == "PAST_CONFLICT"
    users.models(h=with_header(SQL + " where id = 1", kind="history", key="plan"))
    assert users.refusal("refresh")["code"] == "PAST_CONFLICT"
    users.models(h=with_header(SQL, kind="history", key=["id", "plan"]))
    assert users.refresh()["unchanged"]


def test_a_damaged_past_is_an_error(users):
    users.parts("h")[0].unlink()
    for arguments in ((), ("--everything",)):
        assert users.refusal("refresh", *arguments)["code"] == "DAMAGED"
    users.refresh("--reset", "h", "--yes")
    assert states(users) == [(1, "b", True)]
