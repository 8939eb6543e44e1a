"""A change to the example, from the edit to the rollback."""

from tests.stories.project import Project
from tools import flights


def test_a_change_is_planned_previewed_compared_published_and_rolled_back(tmp_path):
    flights.create_project(tmp_path / "flights")
    with Project(tmp_path / "flights") as project:
        first = project.refresh(exits=None)
        slowest = "select max(p90_delay) from route_delays"
        before = project.value(slowest)

        path = "models/routes/route_delays.sql"
        project.write(path, (project.root / path).read_text().replace("0.9)", "0.95)"))
        plan = project.json("plan")
        assert plan.having(action="run", reason="SQL changed") == {"route_delays"}
        assert "worst_routes" in plan.having(action="maybe")
        assert not plan["breaking"]

        preview = project.json("preview", "--full", "--name", "dev", exits=None)
        assert preview.computed == {"route_delays"}
        assert project.value(slowest) == before
        after = project.value(slowest, "--run", "dev")
        assert after > before

        [table] = project.json("diff", "live", "dev")["tables"]
        assert (table["name"], table["rows_before"]) == ("route_delays", table["rows_after"])
        assert table["rows_added"] == table["rows_removed"]
        assert table["rows_added"] + (table["rows_changed"] or 0) > 200

        assert project.json("publish")["release"] == "1.1"
        assert project.json("plan").having(action="reuse") == first.having(status="complete")
        second = project.refresh(exits=None)
        assert (second["release"], second["live"], second.computed) == ("1.1", True, set())
        assert project.value(slowest) == after

        project.run("pin", first["run"])
        assert project.value(slowest) == before
