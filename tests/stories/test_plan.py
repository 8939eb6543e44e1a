"""`plan` says what `refresh` then does."""

import random

from tests.stories.project import view, with_header


def actions(plan):
    return {model["name"]: model["action"] for model in plan["models"]}


def test_a_first_plan_stores_no_table_and_guesses_no_time(shop):
    plan = shop.json("plan")
    assert plan.having(action="run", reason="new") == {"orders", "large", "total", "names"}
    assert (plan["seconds"], plan["cost_usd"], plan["breaking"]) == (None, 0, False)
    assert "no earlier time" in plan["not_estimated"][0]
    assert "unknown" in shop.run("plan").stdout
    assert (shop.stored_files(), shop.runs()) == (set(), [])


def test_a_plan_names_causes_and_what_may_be_cut_off(shop):
    shop.refresh()
    plan = shop.json("plan")
    assert (set(actions(plan).values()), plan["seconds"]) == ({"reuse"}, 0)

    plan = shop.json("plan", "--var", "floor=20")
    assert actions(plan) == {"orders": "reuse", "large": "run", "total": "maybe", "names": "reuse"}
    assert plan.model("large")["reason"] == "var floor changed"
    assert 0 < plan["seconds"] < plan["seconds_at_most"]

    shop.append("data/orders.csv", "4,2,35\n")
    plan = shop.json("plan", "--select", "orders")
    assert [source["name"] for source in plan["sources"]] == ["raw.orders"]
    assert plan.model("orders")["reason"] == "raw.orders: 1 file changed"
    assert plan.having(action="reuse", reason="not selected") == {"large", "total", "names"}


def test_a_table_that_a_preview_computed_has_a_time(shop):
    shop.json("preview", "--full")
    assert shop.refresh().computed == set()
    assert shop.json("plan", "--everything")["seconds"] > 0


def test_a_plan_says_what_breaks(shop):
    shop.models(all_large=view("from large"))
    shop.refresh()
    shop.models(large="select id, amount, 1 as one from orders")
    plan = shop.json("plan")
    assert plan.model("large")["column_changes"] == [
        {"name": "one", "before": None, "after": "INTEGER"}
    ]
    assert not plan["breaking"]

    shop.models(large="select amount::double as amount from orders")
    shop.remove("models/names.sql")
    assert set(shop.json("plan")["breaks"]) == {
        "large: column amount went from BIGINT to DOUBLE",
        "large: lost column id",
        "all_large: column amount went from BIGINT to DOUBLE",
        "all_large: lost column id",
        "total: column amount went from HUGEINT to DOUBLE",
        "names is removed",
    }
    assert "| run | large |" in shop.run("plan", "--format", "markdown").stdout

    shop.models(large="select id from orders")
    assert shop.refusal("plan", exits=2)["file"] == "models/total.sql"


def test_a_plan_of_a_patch_leaves_out_the_working_files(shop):
    shop.refresh()
    shop.models(names="select upper(name) as name from raw.customers")
    shop.run("patch", "save", "upper", "--revert")
    shop.models(total="select 0 as amount")
    assert shop.json("plan", "upper").having(action="run") == {"names"}


def test_after_random_edits_a_refresh_does_what_was_planned(shop):
    chance = random.Random(4)
    merge = {"kind": "merge", "key": ["id"]}
    gate = {"columns": {"amount": {"max": 20}}, "on_violation": "quarantine"}
    edits = [
        lambda n: shop.configure(vars={"floor": 10 * n}),
        lambda n: shop.models(
            orders=f"select id, customer, amount + {n} as amount from raw.orders"
        ),
        lambda n: shop.models(shown=view(f"from large where id > {n}")),
        lambda n: shop.models(kept=with_header(f"from shown where id <> {n}", **merge)),
        lambda n: shop.models(gated=with_header(f"from orders where id <> {n}", **gate)),
        lambda n: shop.models(after_gate=f"from gated where id > {n}"),
        lambda n: shop.models(stamped="select now() as at" if n == 0 else "select 1 as at"),
        lambda n: shop.write("data/orders.csv", f"id,customer,amount\n1,1,{n}\n2,1,15\n3,2,25\n"),
    ]
    for edit in edits:
        edit(1)
    for _ in range(14):
        plan = shop.json("plan")
        report = shop.refresh(exits=None)
        assert report["status"] == "complete"
        assert plan.having(action="reuse").isdisjoint(report.computed)
        # Work that an earlier run did on the same rows is found only once those rows are known.
        for name in plan.having(action="run") - report.computed:
            assert (
                report.model(name)["reason"] != "nothing that it reads changed" or plan["sources"]
            )
        chance.choice(edits)(chance.randrange(3))
        if chance.random() < 0.25:
            shop.json("preview", "--full", exits=None)


def test_a_plan_knows_what_a_preview_made_of_files_that_have_not_landed(shop):
    for row in ("4,2,35\n", "5,2,45\n"):
        shop.append("data/orders.csv", row)
        shop.json("preview", "--full")
        plan = shop.json("plan")
        assert set(actions(plan).values()) == {"reuse"}
        assert "raw.orders" in [source["name"] for source in plan["sources"]]
        assert shop.refresh().computed == set()

    shop.append("data/orders.csv", "6,2,55\n")
    shop.json("preview", "--full")
    shop.append("data/orders.csv", "7,2,65\n")
    assert actions(shop.json("plan"))["orders"] == "run"
