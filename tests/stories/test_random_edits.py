"""After any edits, a refresh gives what plain DuckDB computes from scratch."""

import random

import duckdb
import pytest

from tests.stories.project import view

# Each reads the columns k, a and b, and gives them.
SHAPES = [
    "select * from {x}",
    "select k, b as a, a as b from {x}",
    "select k, a, 0 as b from {x}",
    "select k, 1 as a, b from {x} where a > $floor",
    "select k, sum(a)::int as a, count(*)::int as b from {x} group by k",
    "select distinct k, a % 2 as a, 1 as b from {x}",
    "select x.k, x.a, y.b from {x} x left join {y} y using (k)",
    "select k, a, b from {x} union all select k, b, 2 from {y}",
    "select k, a, b from {x} except select k, a, b from {y}",
    "select k, (rank() over (order by b))::int as a, 0 as b from {x}",
    "select k, a, (select max(b) from {y} y where y.k = x.k) as b from {x} x",
    "select k, a, b from {x} where k in (select a from {y})",
    "select * replace (1 as b) from {x}",
    "with c as (select distinct * from {x}) select k, 0 as a, 0 as b from c",
    "select k, length(x::varchar)::int as a, 0 as b from {x} x",
    "select k, a, 0 as b from {x} natural join {y}",
]
MODELS = [f"m{i}" for i in range(8)]


class Edits:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.rows = [[self.cell() for _ in range(4)] for _ in range(5)]
        self.has_extra = False
        self.floor = 0
        self.views = set()
        self.sql = {name: self.query(name) for name in MODELS}

    def cell(self):
        return self.random.choice(["0", "1", "2", "3", "null"])

    def query(self, name):
        x, y = self.random.choices(["base", "base", *MODELS[: MODELS.index(name)]], k=2)
        return self.random.choice(SHAPES).format(x=x, y=y)

    def edit(self):
        one, other = self.random.sample(self.rows, 2)
        column = self.random.randrange(4)
        name = self.random.choice(MODELS)
        match self.random.randrange(10):
            case 0 | 1 | 2:
                one[column] = self.cell()
            case 3 | 4:
                one[column], other[column] = other[column], one[column]
            case 5:
                self.rows.append(list(one))
            case 6:
                self.has_extra = not self.has_extra
            case 7:
                self.floor = self.random.randrange(3)
            case 8:
                self.sql[name] = self.query(name)
            case 9:
                self.views ^= {name}

    def queries(self):
        values = ", ".join(f"({', '.join(row)})" for row in self.rows)
        columns = "*" if self.has_extra else "* exclude extra"
        base = f"select columns({columns})::int from (values {values}) t(k, a, b, extra)"
        return {"base": base} | self.sql


@pytest.mark.parametrize("seed", range(8))
def test_every_table_equals_a_full_computation(project, seed):
    edits = Edits(seed)
    everything = " union all ".join(f"select '{name}', t::varchar from {name} t" for name in MODELS)
    reused = 0
    for step in range(15):
        project.configure(vars={"floor": edits.floor})
        with duckdb.connect() as plain:
            for name, sql in edits.queries().items():
                project.models(**{name: view(sql) if name in edits.views else sql})
                plain.execute(f"create table {name} as {sql.replace('$floor', str(edits.floor))}")
            expected = sorted(plain.execute(everything).fetchall())
        reused += len(project.refresh().having(action="reused"))
        assert sorted(project.rows(everything)) == expected, f"step {step}"
        edits.edit()
    assert reused > 0
