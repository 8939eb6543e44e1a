"""The example's unit tests fit its data, and pass."""

from tests.stories.project import Project
from tools import flights


def test_the_unit_tests_pass_with_no_type_guessed(tmp_path):
    flights.create_project(tmp_path / "flights")
    with Project(tmp_path / "flights") as project:
        report = project.json("test")
    assert (report["passed"], report["notices"]) == (5, [])
