"""Two sources and a short chain of models over them, changing at random."""

from datetime import date, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from tests.stories.project import view
from tests.stories.random_queries import rows_query, summary_query

SCHEMAS = {
    "events": pa.schema(
        {
            "id": pa.int64(),
            "k": pa.int32(),
            "day": pa.date32(),
            "v": pa.decimal128(6, 2),
            "x": pa.float64(),
            "s": pa.string(),
        }
    ),
    "dim": pa.schema({"k": pa.int32(), "label": pa.string(), "w": pa.int32()}),
}
CHAINS = [["rows"]] * 3 + [["summary"]] * 4
CHAINS += [["rows", "summary"], ["view", "summary"], ["rows", "rows"], ["rows", "rows", "summary"]]
KEYS = 16


class World:
    """Its name is the schema of its sources, so that one project can hold many."""

    def __init__(self, project, name, chance):
        self.project, self.name, self.chance = project, name, chance
        self.single = {"events": chance.random() < 0.2, "dim": chance.random() < 0.5}
        self.files = {"events": {}, "dim": {}}
        self.count = 0
        self.kinds = chance.choice(CHAINS)
        self.queries = {}
        for source in ["events"] * 5 + ["dim"] * 2:
            self.add(source, 8)
        for position in range(len(self.kinds)):
            self.write_model(position)

    def paths(self):
        return {
            source: f"data/{self.name}/{source}/{'0' if single else '*'}.parquet"
            for source, single in self.single.items()
        }

    def write_model(self, position):
        kind = self.kinds[position]
        make = summary_query if kind == "summary" else rows_query
        sql = make(self.chance, ["raw.events", *list(self.queries)[:position]])
        name = f"{self.name}_{position}"
        self.queries[name] = sql
        sql = sql.replace("raw.", f"{self.name}.")
        self.project.models(**{name: view(sql) if kind == "view" else sql})

    def maybe(self, value):
        return None if self.chance.random() < 0.1 else value

    def row(self, source):
        chance, maybe = self.chance, self.maybe
        if source == "dim":
            key = chance.randrange(KEYS) if chance.random() < 0.8 else 100 + self.count
            return {"k": maybe(key), "label": maybe(chance.choice("pqr")), "w": chance.randrange(4)}
        # Later rows bring later days and ids, as real ones do, but some are late.
        recent = self.count if chance.random() < 0.9 else chance.randint(0, self.count)
        return {
            "id": recent * 4 + chance.randrange(6),
            "k": maybe(chance.randrange(KEYS)),
            "day": maybe(date(2026, 1, 1) + timedelta(recent)),
            "v": maybe(Decimal(chance.randrange(-200, 700)) / 100),
            "x": maybe(chance.randrange(12) / 4),
            "s": maybe(chance.choice("abc")),
        }

    def save(self, source, number, rows, new_column=False):
        self.files[source][number] = rows
        table = pa.Table.from_pylist(rows, SCHEMAS[source])
        if new_column:
            table = table.append_column("new_column", pa.array([1] * len(rows), pa.int32()))
        pq.write_table(table, self.project.write(f"data/{self.name}/{source}/{number}.parquet", ""))

    def put(self, source, rows, new_column=False):
        self.count += 1
        if self.single[source]:
            self.save(source, 0, self.files[source].get(0, []) + rows, new_column)
        else:
            self.save(source, self.count, rows, new_column)

    def add(self, source, size=None):
        size = self.chance.randint(1, 6 if source == "events" else 2) if size is None else size
        self.put(source, [self.row(source) for _ in range(size)])

    def some_file(self, source):
        return self.chance.choice(list(self.files[source].items()))

    def remove(self, source):
        if len(self.files[source]) <= 2:
            return self.edit(source)
        number, _ = self.some_file(source)
        del self.files[source][number]
        return self.project.remove(f"data/{self.name}/{source}/{number}.parquet")

    def edit(self, source):
        """Deletes a row of a file, or replaces it, or changes one of its values."""
        number, rows = self.some_file(source)
        if not rows:
            return self.add(source)
        at, new = self.chance.randrange(len(rows)), self.row(source)
        column = self.chance.choice(list(new))
        instead = self.chance.choice([[], [new], [rows[at] | {column: new[column]}]])
        return self.save(source, number, rows[:at] + instead + rows[at + 1 :])

    def duplicate(self, source):
        self.put(source, self.some_file(source)[1][:5])

    def change(self):
        chance = self.chance
        moves = [self.add] * 4 + [self.edit] * 4 + [self.remove] * 2 + [self.duplicate]
        reads_dim = any("raw.dim" in sql for sql in self.queries.values())
        sources = [["events"]] * 2 + ([["dim"], ["events", "dim"]] if reads_dim else [])
        for source in chance.choice(sources):
            chance.choice(moves)(source)
        if chance.random() < 0.05:
            self.add("events", size=0)
        if chance.random() < 0.01:
            self.put("events", [self.row("events")], new_column=True)
        if chance.random() < 0.05:
            self.write_model(chance.randrange(len(self.kinds)))

    def plain_sql(self):
        """All of its rows, from the files and the authors' queries alone."""
        tables = [
            f"raw_{source} as (from read_parquet('{self.project.root / path}', union_by_name=1))"
            for source, path in self.paths().items()
        ]
        tables += [
            f"{name} as ({sql.replace('raw.', 'raw_')})" for name, sql in self.queries.items()
        ]
        return f"with {', '.join(tables)} {self.rows_sql()}"

    def rows_sql(self):
        return " union all ".join(
            f"select '{name}', typeof(t), t::varchar from {name} t" for name in self.queries
        )
