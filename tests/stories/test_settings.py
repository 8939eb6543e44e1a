"""Settings, their layers, and the workspace's directories."""

import getpass
import random

import pytest

from tests.stories.project import with_header

FLOORS = {
    "columns": {"customer": "integer", "floor": "double", "note": "varchar"},
    "key": "customer",
    "rows": [{"customer": 1, "floor": 10, "note": "it's"}, {"customer": 2, "floor": 30}],
}


@pytest.fixture
def tuned(shop):
    shop.configure(settings={"floors": FLOORS})
    shop.models(
        large="select id, amount from orders join settings.floors using (customer) where amount "
        "> floor",
        teams="select team, customer, floor from settings.floors_by_team",
        mine=with_header("select customer, floor from settings.floors order by 1", kind="query"),
    )
    shop.refresh()
    return shop


def change(project, *words, verb="set"):
    return project.json("settings", verb, "floors", *words, "--yes")


def test_a_change_first_names_the_models_that_would_run_and_then_exactly_those_run(tuned):
    first = tuned.live()
    words = ("settings", "set", "floors", "customer=2", "floor=20")
    assert tuned.refusal(*words)["code"] == "CONFIRMATION_REQUIRED"
    impact = tuned.json(*words, "--dry-run")
    assert (impact.having(action="run"), impact.having(action="maybe")) == (
        {"large", "teams"},
        {"total"},
    )
    assert tuned.refresh()["unchanged"]

    assert "runs again" in tuned.run(*words, "--yes").stdout
    status = tuned.json("status")
    assert status.model("large")["reason"] == "setting floors changed"
    assert status.having(stale=True) == {"large", "teams", "total"}
    assert tuned.refresh().computed == {"large", "teams", "total"}
    assert tuned.value("from total") == 40
    assert tuned.value("select floor from settings.floors where customer = 2", "--run", first) == 30
    replay = tuned.refresh("--as-of", tuned.json("show", first)["as_of"])
    assert tuned.value("from total", "--run", replay["run"]) == 15

    change(tuned, "customer=02", verb="unset")
    assert tuned.refresh().computed == set()


def test_stored_models_see_every_team_and_no_person_and_a_call_sees_its_own_layers(tuned):
    first = tuned.live()
    assert change(tuned, "customer=1", "floor=1", "--team", "ops").having() == {"teams"}
    assert tuned.json("settings", "set", "floors", "customer=2", "floor=2", "--personal")["saved"]
    assert tuned.json("call", "mine")["rows"] == [[1, 10], [2, 2]]
    assert tuned.json("call", "mine", "--team", "ops")["rows"] == [[1, 1], [2, 2]]
    assert tuned.json("call", "mine", "--team", "ops", "--run", first)["rows"] == [[1, 10], [2, 30]]
    shown = tuned.json("settings", "show", "floors", "--team", "ops")
    assert shown["rows"] == [[1, 1, "it's", "team"], [2, 2, None, "person"]]
    assert tuned.refresh().computed == {"teams"}
    assert tuned.rows("from teams order by all") == [("ops", 1, 1), ("ops", 2, 30)]
    assert tuned.value("select sum(floor) from settings.floors") == 40


def test_a_call_says_when_a_table_is_older_than_its_settings(tuned):
    tuned.models(summed=with_header("from total", kind="query"))
    tuned.refresh()
    change(tuned, "customer=2", "floor=0")
    assert tuned.json("call", "summed")["notices"] == [
        "total was computed before settings.floors changed"
    ]


def test_layers_override_by_key_as_plain_dictionaries_do(tuned):
    chance = random.Random(7)
    layers = {(): {}, ("--team", "a"): {}, ("--team", "b"): {}, ("--personal",): {}}
    for floor in range(16):
        options, customer = chance.choice(list(layers)), chance.randrange(1, 4)
        if chance.random() < 0.3:
            change(tuned, f"customer={customer}", *options, verb="unset")
            layers[options].pop(customer, None)
        else:
            change(tuned, f"customer={customer}", f"floor={floor}", *options)
            layers[options][customer] = floor
    project = {1: 10, 2: 30} | layers[()]
    seen = project | layers["--team", "a"] | layers["--personal",]
    assert dict(tuned.json("call", "mine", "--team", "a")["rows"]) == seen
    tuned.refresh()
    assert set(tuned.rows("from teams")) == {
        (team, *row)
        for team in "ab"
        if layers["--team", team]
        for row in (project | layers["--team", team]).items()
    }


def test_a_wrong_change_saves_nothing(tuned):
    for words, code in [
        (("flors", "customer=1"), "UNKNOWN_SETTING"),
        (("floors", "floor=1"), "USAGE"),
        (("floors", "customer=1.5"), "INVALID_VALUE"),
        (("floors", "customer=1", "floor=high"), "INVALID_VALUE"),
        (("floors", "customer=1", "flor=1"), "INVALID_VALUE"),
        (("floors", "customer=1", "--team", ""), "USAGE"),
    ]:
        assert tuned.refusal("settings", "set", *words, "--yes", exits=None)["code"] == code
    assert len(tuned.json("settings", "list")["settings"][0]["layers"]) == 1


def test_a_value_that_a_new_type_would_round_is_refused_until_it_is_changed(tuned):
    change(tuned, "customer=1", "floor=0.5")
    change(tuned, "customer=1", "floor=0.25", "--personal")
    tuned.configure(settings={"floors": FLOORS | {"columns": FLOORS["columns"] | {"floor": "int"}}})
    assert "'0.5'" in tuned.refusal("refresh", exits=2)["message"]
    change(tuned, "customer=1", "floor=1")
    tuned.refresh()
    assert "unset floors --personal" in tuned.refusal("call", "mine")["message"]


def test_a_model_that_joins_a_setting_is_still_updated_from_the_change(tuned):
    tuned.configure(
        sources={"raw": {"orders": "data/orders*.csv", "customers": "data/customers.csv"}}
    )
    change(tuned, "customer=1", "floor=1")
    tuned.refresh("--everything")
    tuned.write("data/orders2.csv", "id,customer,amount\n4,1,2\n")
    assert tuned.refresh("--verify").model("large")["action"] == "incremental"


@pytest.mark.parametrize(
    "fault",
    [
        {"key": "id"},
        {"key": []},
        {"rows": [{"floor": 1}]},
        {"rows": FLOORS["rows"] * 2},
        {"rows": [{"customer": 0.5}]},
    ],
)
def test_a_wrong_declaration_names_its_place(project, fault):
    project.configure(settings={"floors": FLOORS | fault})
    [(_, file, line)] = project.faults()
    assert file == "headrace.yaml"
    assert line > 2


def test_directories_are_captured_and_take_no_name_from_models(shop):
    shop.models(
        users="select name from workspace.users", sources="select name from workspace.sources"
    )
    first = shop.refresh()["run"]
    assert shop.rows("from users") == [(getpass.getuser(),)]
    assert shop.refresh()["unchanged"]
    shop.configure(sources={"raw": {"orders": "data/orders.csv"}})
    shop.remove("models/names.sql")
    assert shop.refresh().computed == {"sources"}
    assert shop.value("select count(*) from workspace.sources", "--run", first) == 2
    assert shop.rows("select name, path from workspace.sources") == [
        ("raw.orders", "data/orders.csv")
    ]


def test_the_directory_says_how_each_source_arrives(shop):
    shop.configure(
        sources={"raw": {"sent": {"push": True, "optional": True, "columns": {"n": "int"}}}}
    )
    for model in ("orders", "large", "total", "names"):
        shop.remove(f"models/{model}.sql")
    shop.refresh()
    assert shop.rows("select kind, path, optional from workspace.sources") == [("push", None, True)]
