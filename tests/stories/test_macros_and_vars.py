"""Macros and vars are part of the models that use them, and of no others."""

import pytest

from tests.stories.project import view


def test_a_var_wakes_exactly_its_users_and_then_their_readers_if_rows_changed(shop):
    shop.refresh()
    shop.configure(vars={"floor": 20})
    report = shop.refresh()
    assert report.computed == {"large", "total"}
    assert "floor" in report.model("large")["reason"]
    assert shop.value("from total") == 25
    assert shop.refresh("--var", "floor=21").computed == {"large"}
    assert shop.json("status")["vars"] == {"floor": "21"}
    assert "--var floor=21" in shop.run("status").stdout


@pytest.mark.parametrize(
    ("spelled", "value"),
    [
        ("-3", -3),
        ("1.5", 1.5),
        ("9007199254740993", 9007199254740993),
        ("true", True),
        ("null", None),
        ("'10'", "10"),
        ("007", "007"),
        ("it's; -- fine", "it's; -- fine"),
        ("[1, 2]", [1, 2]),
    ],
)
def test_a_var_is_a_value_and_never_sql(project, spelled, value):
    project.append("headrace.yaml", f"vars:\n  v: {spelled}\n")
    project.models(a="select $v as x")
    project.refresh()
    assert project.value("from a") == value


def test_a_var_stays_one_value_beside_operators(project):
    project.configure(vars={"n": -2, "day": "2026-01-05"})
    project.models(a="select 1-$n as a, $N::varchar as b, $n**2 as c, $day::date + 1 as d")
    project.refresh()
    assert project.rows("from a") == [(3, "-2", 4, "2026-01-06")]


def test_an_override_must_name_a_var(shop):
    error = shop.refusal("refresh", "--var", "flor=1", exits=2)
    assert error["code"] == "UNKNOWN_VAR"
    assert "floor" in error["message"]
    assert shop.refusal("refresh", "--var", "floor", exits=2)["code"] == "USAGE"


def test_a_macro_edit_wakes_only_its_users(project):
    macros = "create macro quad(x) as twice(twice(x));\ncreate macro twice(x) as x * {};\n"
    macros += "create macro other() as 1;"
    project.write("macros/m.sql", macros.format(2))
    project.models(a="select quad(1) as x", b="select (5).twice() as x", c="select other() as x")
    project.refresh()
    project.write("macros/m.sql", macros.format(3))
    report = project.refresh()
    assert report.computed == {"a", "b"}
    assert "twice" in report.model("a")["reason"]
    assert project.rows("select a.x, b.x, quad(2) from a, b") == [(9, 15, 18)]


def test_macros_take_overloads_and_defaults(project):
    project.write(
        "macros/m.sql",
        "create or replace macro plus(a) as a + 1, (a, b) as a + b;\n"
        "create function scaled(a, factor := 10) as a * factor",
    )
    project.models(a="select plus(1) a, plus(1, 5) b, scaled(2) c, scaled(2, factor := 3) d")
    project.refresh()
    assert project.rows("from a") == [(2, 6, 20, 6)]


def test_a_parameters_default_is_part_of_its_macro(project):
    project.write("macros/m.sql", "create macro stamp(t := now()) as year(t)")
    project.models(a="select stamp() as x")
    replay = project.refresh("--as-of", "2020-06-01")["run"]
    assert project.value("from a", "--run", replay) == 2020
    assert project.refresh().computed == {"a"}


def test_a_fault_in_a_macro_is_not_blamed_on_its_callers(project):
    project.write("macros/m.sql", "create macro load(path) as table from read_csv(path)")
    project.models(a="from load('a.csv')")
    assert project.faults() == [("UNTRACKED_INPUT", "macros/m.sql", 1)]


def test_vars_reach_macros_and_views(project):
    project.configure(vars={"rate": 2})
    project.write("macros/m.sql", "create macro taxed(x) as x * $rate")
    project.models(v=view("select taxed(5) + $rate as x"), a="from v", b="select 1 as x")
    project.refresh()
    assert project.refresh("--var", "rate=3").computed == {"a"}
    assert project.rows("from a, v") == [(18, 18)]


def test_tables_that_a_macro_reads_are_inputs(shop):
    shop.write(
        "macros/m.sql",
        "create macro above(n) as table from orders where amount > n;\n"
        "create macro biggest() as (select max(amount) from orders);",
    )
    shop.models(a="select count(*) as n from above(10)", b="select biggest() as n")
    shop.refresh()
    shop.write("data/orders.csv", "id,customer,amount\n1,1,50\n2,1,15\n3,2,25\n")
    shop.refresh()
    assert shop.rows("from a, b") == [(3, 50)]
    assert shop.value("select count(*) from above(20)") == 2


@pytest.mark.parametrize(
    ("name", "expression"),
    [('"+"', "2 + 5"), ("list_aggr", "list_sum([1, 2])"), ("age", "year(now())")],
)
def test_a_macro_named_like_a_built_in_never_reaches_a_model_by_chance(project, name, expression):
    project.write("macros/m.sql", f"create macro {name}(a, b) as 99")
    reader = f"select {expression} as x from a"
    project.models(a=f"select {name}(1, 2) as y", beside=reader)
    if project.run("refresh", exits=None).returncode == 2:
        assert project.faults() == [("DUPLICATE_NAME", "macros/m.sql", 1)]
    else:
        project.models(alone=reader + " where true")
        project.refresh()
        assert project.rows("from alone") == project.rows("from beside")


def test_an_error_inside_a_macro_names_a_file(project):
    project.write("macros/m.sql", "\ncreate macro broken(x) as no_such_function(x)")
    project.models(a="select broken(1) as x")
    error = project.refresh(exits=1)["error"]
    assert error["file"] == "macros/m.sql"
    assert "no_such_function" in error["message"]
