"""After each random change, passed and quarantined rows must be what plain DuckDB says they are.

HEADRACE_SEEDS=100:200 runs other seeds. An odd seed has parts large enough for every shortcut,
and each second pair of seeds has deletion lists.
"""

import json
import os
import random

import duckdb
import pytest

from tests.stories.checked import violations
from tests.stories.project import with_header

SEEDS = range(*map(int, os.environ.get("HEADRACE_SEEDS", "0:4").split(":")))
STEPS = 12
QUERY = "select id, k, v, 'c' || id as code from raw.events where v <> 7"
FINGERPRINT = "count(*)::varchar, coalesce(sum(hash(id, k, v, code{})), 0)::varchar"
# By name: the column, if the rule stands under one; the rule; and when a row breaks it.
CHECKS = {
    "not_null(k)": ("k", {"not_null": True}, "k is null"),
    "references(k)": (
        "k",
        {"references": "raw.kinds.k"},
        "k is not null and k not in (from kinds)",
    ),
    "min(v)": ("v", {"min": "$floor"}, "v < {floor}"),
    "unique(id)": ("id", {"unique": True}, "count(id) over (partition by id) > 1"),
    "unique(code)": ("code", {"unique": True}, "count(code) over (partition by code) > 1"),
    "pair": (
        None,
        {"unique": ["k", "code"], "where": "v % 2 = 0"},
        "v % 2 = 0 and count(k + id) filter (v % 2 = 0) over (partition by k, code) > 1",
    ),
    "small": (None, {"require": "is_small(v)", "tolerate": 2}, "v >= {ceiling}"),
}


class World:
    def __init__(self, project, seed):
        self.project = project
        self.chance = random.Random(seed)
        self.size = 25_000 if seed % 2 else 8
        self.plain = duckdb.connect(config={"threads": 1})
        self.files = {}
        self.count = 0
        self.limits = {}
        if seed % 4 > 1:
            project.configure(incremental={"compare_from": 4, "deletion_lists_from": 4})
        project.models(
            by_kind="select k, count(*) as n, sum(v)::bigint as v from checked group by k"
        )
        for change in [self.add_file] * 3 + [
            self.change_kinds,
            self.change_limits,
            self.change_checks,
        ]:
            change()

    def write_file(self, number):
        chance, first = self.chance, number * self.size
        last = first + self.size
        rows = f"select range as id, range % 5 as k, range % 10 as v from range({first}, {last})"
        for _ in range(chance.choice([0, 0, 1, 3])):
            near = first + chance.randrange(4)
            key = chance.choice([near, near, chance.randrange(self.count) * self.size + 2, "null"])
            kind = chance.choice([0, 2, 5, 6, "null"])
            rows += f" union all select {key}, {kind}, {chance.choice([-3, -1, 2, 4, 20, 30])}"
        self.files[number] = self.project.write(f"data/events/{number}.parquet", b"")
        self.plain.execute(f"copy ({rows}) to '{self.files[number]}'")

    def add_file(self):
        self.count += 1
        self.write_file(self.count - 1)

    def replace_file(self):
        self.write_file(self.chance.choice(list(self.files)))

    def remove_file(self):
        if len(self.files) > 2:
            self.files.pop(self.chance.choice(list(self.files))).unlink()

    def change_kinds(self):
        kinds = [0, 1, 2, 3, 4, *self.chance.sample([5, 6], self.chance.randrange(3))]
        self.plain.execute(f"create or replace table kinds as select unnest({kinds})::bigint as k")
        self.plain.execute(f"copy kinds to '{self.project.write('data/kinds.parquet', b'')}'")

    def change_limits(self):
        self.limits = {
            "floor": self.chance.choice([0, -2]),
            "ceiling": self.chance.choice([15, 25]),
        }
        sources = {"events": "data/events/*.parquet", "kinds": "data/kinds.parquet"}
        self.project.configure(vars={"floor": self.limits["floor"]}, sources={"raw": sources})
        self.project.write(
            "macros/m.sql", f"create macro is_small(n) as n < {self.limits['ceiling']};"
        )

    def change_checks(self):
        self.names = self.chance.sample(list(CHECKS), self.chance.randint(4, len(CHECKS)))
        header = {"columns": {}, "checks": [], "on_violation": "quarantine"}
        for name in self.names:
            column, rule, _ = CHECKS[name]
            if column:
                header["columns"].setdefault(column, {}).update(rule)
            else:
                header["checks"].append(rule | {"name": name})
        self.project.models(checked=with_header(QUERY, **header))

    def collect(self):
        self.project.configure(retention={"newest": 0, "daily_days": 0, "manual_days": 0})
        self.project.run("gc")

    def change(self):
        data = [self.add_file, self.replace_file, self.remove_file] * 2
        others = [self.change_kinds, self.change_limits, self.change_checks, self.collect]
        self.chance.choice(data + others)()

    def expect(self):
        """Leaves the table `judged`; returns how many rows break each check."""
        events = f"read_parquet({[str(file) for file in self.files.values()]})"
        marks = ", ".join(
            f"if({CHECKS[name][2].format(**self.limits)}, '{name}', null)" for name in self.names
        )
        self.plain.execute(f"""
            create or replace table judged as
            select *, list_sort(list_filter([{marks}], lambda name: name is not null)) as names
            from ({QUERY.replace("raw.events", events)})""")
        sql = "select name, count(*) from (select unnest(names) as name from judged) group by all"
        return dict(self.plain.execute(sql).fetchall())

    def compare(self):
        counts = self.expect()
        goes = (
            "len(names) > 0"
            if counts.get("small", 0) > 2
            else "len(names) > 0 and names <> ['small']"
        )
        totals = "select string_agg((k, n, v)::varchar order by k), '' from {}"
        sql = f"""
            select {FINGERPRINT.format("")} from {{}}
            union all select {FINGERPRINT.format(", list_sort(failed_checks)")} from {{}}
            union all {totals}"""
        passed = f"judged where not ({goes})"
        expected = self.plain.execute(
            sql.format(
                passed,
                f"(select *, names as failed_checks from judged where {goes})",
                f"(select k, count(*) as n, sum(v)::bigint as v from {passed} group by k)",
            )
        ).fetchall()
        result = self.project.run(
            "refresh", "--json", "--yes", exits=4 if expected[1][0] != "0" else 0
        )
        [checked] = [
            model for model in json.loads(result.stdout)["models"] if model["name"] == "checked"
        ]
        assert violations(checked) == counts
        assert self.project.rows(sql.format("checked", "quarantine.checked", "by_kind")) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_passed_and_quarantined_rows_are_those_of_a_plain_computation(project, seed):
    world = World(project, seed)
    for _ in range(STEPS):
        world.compare()
        world.change()
