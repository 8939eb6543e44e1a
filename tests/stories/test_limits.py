"""Each limit has a clear refusal, and work below it succeeds."""

import os

import pytest


def test_a_model_of_more_than_4_mib(project):
    project.models(a="select 1 -- " + "x" * (4 << 20))
    assert project.faults()[0][:2] == ("LIMIT_EXCEEDED", "models/a.sql")


@pytest.mark.parametrize(
    "sql",
    [
        "select " + "abs(" * 1100 + "1" + ")" * 1100,
        "from (" * 1100 + "select 1" + ")" * 1100,
        "select " + "[" * 50_000 + "]" * 50_000,
        "select 1" + " + 1" * 50_000,
    ],
    ids=["calls", "subqueries", "lists", "operators"],
)
def test_more_than_1000_levels_of_nesting(project, sql):
    project.models(a=sql)
    assert project.faults()[0][:2] == ("LIMIT_EXCEEDED", "models/a.sql")


def test_deep_nesting_runs_with_a_notice(project):
    project.models(a="select " + "abs(" * 200 + "1" + ")" * 200 + " as x")
    assert "nested" in project.run("refresh").stderr
    assert project.value("from a") == 1


def test_yaml_whose_aliases_expand_past_4_mib(project):
    levels = [f"  v{i}: &v{i} [{', '.join([f'*v{i - 1}'] * 10)}]\n" for i in range(1, 12)]
    project.append("headrace.yaml", "vars:\n  v0: &v0 [text]\n" + "".join(levels))
    assert project.faults()[0][:2] == ("LIMIT_EXCEEDED", "headrace.yaml")


def test_more_than_100000_models(project):
    first = project.write("models/first.sql", "select 1")
    second = project.write("models/second.sql", "select 2")
    # Links are quicker to make than files, and one file takes at most 65,000 of them.
    for i in range(99_999):
        os.link(first if i % 2 else second, f"{first.parent}/m{i}.sql")
    error = project.refusal("refresh", exits=2)
    assert error["code"] == "LIMIT_EXCEEDED"
    assert "100,000" in error["message"]


def test_data_beyond_the_memory_limit_spills(project):
    project.models(
        big="select range as i, md5(range::varchar) as h from range(3000000)",
        sorted="from big order by h",
        counted="select count(distinct h) as n from big",
    )
    project.refresh("--memory-limit", "128MB", "--threads", "2")
    assert project.rows("select n, (select sum(i) from sorted) from counted") == [
        (3_000_000, 4_499_998_500_000)
    ]
    assert not list((project.root / ".headrace").rglob("*.tmp"))


def test_work_that_cannot_spill_fails_with_advice(project):
    project.configure(memory_limit="30MB")
    project.models(a="select list(md5(range::varchar)) as all_of_them from range(5000000)")
    error = project.refresh(exits=1)["error"]
    assert (error["code"], error["file"]) == ("OUT_OF_MEMORY", "models/a.sql")
    assert "memory_limit" in error["message"]


def test_views_nested_past_the_limit_are_refused_once(project):
    project.configure(defaults={"models": {"kind": "view"}})
    project.models(v0="select 1 as n", **{f"v{n + 1}": f"from v{n}" for n in range(1100)})
    assert project.faults() == [("LIMIT_EXCEEDED", "models/v1001.sql", 1)]
