"""Headers, defaults, views, seeds and workspaces."""

import pytest

from tests.stories.project import Project, view, with_header


def test_a_view_is_planned_inside_its_readers_and_never_stored(shop):
    shop.models(large=view("select id, amount from orders where amount > $floor"))
    assert shop.refresh().computed == {"orders", "total", "names"}
    assert shop.rows("from large order by id") == [(2, 15), (3, 25)]
    assert shop.refusal("parts", "large")["code"] == "UNKNOWN_MODEL"

    shop.models(large=view("select id, amount from orders where amount > $floor * 2"))
    assert shop.refresh().computed == {"total"}
    assert shop.value("from total") == 25


def test_an_old_run_keeps_its_views_and_vars(shop):
    shop.models(v=view("select count(*) as n from orders where amount > $floor"))
    first = shop.refresh("--var", "floor=0")["run"]
    shop.models(v=view("select 99 as n"))
    assert shop.value("from v") == 3
    assert shop.refresh()["unchanged"] is False
    assert (shop.value("from v", "--run", first), shop.value("from v")) == (3, 99)


def test_a_broken_view_fails_the_run_even_with_no_reader(shop):
    shop.models(v=view("select nope from orders"))
    assert shop.refresh(exits=1)["error"]["file"] == "models/v.sql"


def test_a_model_changes_kind_and_back(shop):
    shop.refresh()
    table = (shop.root / "models/large.sql").read_text()
    shop.models(large=view(table))
    shop.refresh()
    assert shop.value("from total") == 40
    shop.models(large=table)
    assert shop.refresh().computed == set()


def test_a_deleted_model_leaves_the_live_run_but_not_the_old_one(shop):
    first = shop.refresh()["run"]
    shop.remove("models/names.sql")
    assert shop.refresh()["unchanged"] is False
    assert shop.refusal("query", "from names")["code"] == "UNKNOWN_TABLE"
    assert shop.value("select count(*) from names", "--run", first) == 2


def test_a_schema_is_a_group_that_readers_see(project):
    project.models(orders=with_header("select 1 as x", schema="marts"), r="from marts.orders")
    project.refresh()
    assert project.rows("from marts.orders, r") == [(1, 1)]
    project.models(orders=with_header("select 1 as x", schema="gold"), r="from orders")
    assert "orders" not in project.refresh().computed
    assert project.value("from gold.orders") == 1


def test_the_nearest_default_wins_and_the_header_wins_over_it(project):
    project.write("models/staging/a.sql", "select 1 as x")
    project.write("models/staging/b.sql", with_header("select 2 as x", kind="table"))
    project.write("models/staging/big/c.sql", "select 3 as x")
    project.write("models/staging_old/d.sql", "select 4 as x")
    project.configure(
        defaults={
            "models/staging": {"kind": "view", "schema": "stg"},
            "models/staging/big": {"kind": "table"},
        }
    )
    assert project.refresh().computed == {"b", "c", "d"}
    assert project.rows("from stg.a, stg.b, stg.c") == [(1, 2, 3)]


@pytest.mark.parametrize("rule", [{"type": "date"}, {"not_null": True}, {"unique": True}], ids=str)
def test_a_column_rule_holds_even_for_a_reused_table(project, rule):
    sql = "select unnest([1, 1, null]) as x"
    project.models(a=sql)
    live = project.refresh()["run"]
    project.models(a=with_header(sql, columns={"x": rule}))
    for _ in range(2):
        error = project.refresh(exits=1)["error"]
        assert (error["code"], error["file"]) == ("CONTRACT_BROKEN", "models/a.sql")
    assert project.live() == live


def test_a_seed_keeps_codes_and_empty_cells(project):
    project.write("seeds/codes.csv", "code,active\n007,true\n7,\n")
    project.models(copy="from codes")
    project.refresh()
    assert project.rows("from copy order by code") == [("007", True), ("7", None)]

    project.append("seeds/codes.csv", "8,false\n")
    assert project.refresh().computed == {"copy"}
    assert project.value("select active from codes where code = '8'") is False


def test_the_workspace_may_stand_elsewhere(shop, tmp_path):
    shop.configure(workspace="../store")
    shop.refresh()
    assert shop.parts("total")[0].is_relative_to(tmp_path / "store")
    shop.env["HEADRACE_WORKSPACE"] = str(tmp_path / "other")
    assert shop.runs() == []
    shop.refresh()
    assert shop.parts("total")[0].is_relative_to(tmp_path / "other")
    assert not (shop.root / ".headrace").exists()


def test_two_projects_share_a_workspace_without_meeting(shop, tmp_path):
    shop.configure(workspace="../store")
    shop.refresh()
    other = Project(tmp_path / "other")
    other.configure(name="other", workspace="../store")
    other.models(total="select 1 as amount")
    other.refresh()
    other.run("gc")
    assert (shop.value("from total"), other.value("from total")) == (40, 1)


@pytest.mark.parametrize("folder", ["moved", "it's [a] *b", "year=2024", "a,b"])
def test_a_project_moves_with_its_history(shop, tmp_path, folder):
    shop.refresh()
    moved = Project(shop.root.rename(tmp_path / folder))
    assert moved.refresh().computed == set()
    assert moved.rows("from total") == [(40,)]
    moved.append("data/orders.csv", "4,2,100\n")
    moved.refresh()
    assert moved.rows("from total") == [(140,)]


def test_commands_work_from_a_folder_inside_the_project(shop):
    shop.models(direct="from 'data/customers.csv'")
    Project(shop.root / "models").refresh()
    assert shop.value("select count(*) from direct") == 2
