"""After each random change, an interval model must equal its query run on one window at a time."""

import random
from collections import Counter
from datetime import datetime, timedelta

import duckdb
import pytest

from tests.stories.project import with_header

START = datetime.fromisoformat("2026-03-27")
# The grain, the lookback in hours, and the query.
MODELS = {
    "grouped": ("day", 0, "select ts::date t, k, sum(v) v from raw.e group by all"),
    "hourly": ("hour", 0, "select date_trunc('hour', ts) t, k, sum(v) v from raw.e group by all"),
    "rows": ("week", 0, "select ts t, k, v from raw.e where v > 2"),
    "crossing": ("day", 0, "select ts t, k, sum(v) over (partition by k) v from raw.e"),
    "trailing": ("day", 30, "select ts t, k, sum(v) over (order by ts) v from raw.e"),
    "shifted": ("day", 5, "select ts + interval 5 hour t, k, v from raw.e"),
    "monthly": ("month", 0, "select date_trunc('week', ts) t, k, max(v) v from raw.e group by all"),
}  # fmt: skip


def as_text(query):
    return f"select t::varchar, k::int, v::int from ({query})"


def seeing(plain, grain, hours, rows):
    """The starts of the intervals that see any of the rows."""
    times = [ts + timedelta(hours=ahead) for ts, *_ in rows for ahead in range(hours + 1)]
    sql = f"select distinct date_trunc('{grain}', unnest($1::timestamp[]))"
    return [start for (start,) in plain.execute(sql, [times]).fetchall()]


def expected_rows(plain, grain, hours, query, rows):
    found = Counter()
    for start in seeing(plain, grain, hours, rows):
        begin, end = f"timestamp '{start}'", f"timestamp '{start}' + interval 1 {grain}"
        window = f"(from events where ts >= {begin} - interval {hours} hour and ts < {end})"
        sql = f"from ({query.replace('raw.e', window)}) where t >= {begin} and t < {end}"
        found.update(plain.execute(as_text(sql)).fetchall())
    return found


def change(chance, files):
    name = chance.randrange(4)
    rows = [row for row in files.get(name, []) if chance.random() < 0.8]
    for _ in range(chance.randrange(4)):
        time = START + timedelta(minutes=30 * chance.randrange(8 * 48))
        rows += [(time, chance.randrange(3), chance.randrange(9))] * chance.choice([1, 1, 2])
    files[name] = rows if chance.random() < 0.9 else []
    return name


@pytest.mark.parametrize("seed", range(2))
def test_random_changes(project, seed):
    chance = random.Random(seed)
    columns = {"ts": "timestamp", "k": "integer", "v": "integer"}
    source = {"path": "data/*.csv", "columns": columns, "time_column": "ts"}
    project.configure(sources={"raw": {"e": source}})
    for name, (grain, hours, query) in MODELS.items():
        keys = {"grain": grain, "by": "t", "inputs": {"raw.e": {"lookback": f"{hours}h"}}}
        if name == "crossing":
            keys["split"] = {"key": "k", "parts": 2}
        project.models(**{name: with_header(query, kind="interval", **keys)})

    plain = duckdb.connect(config={"threads": 1})
    plain.execute("create table events (ts timestamp, k integer, v integer)")
    files, before = {}, Counter()
    for _ in range(12):
        for file in {change(chance, files) for _ in range(2)}:
            lines = [f"{ts},{k},{v}\n" for ts, k, v in files[file]]
            project.write(f"data/{file}.csv", "ts,k,v\n" + "".join(lines))
        report = project.refresh("--yes")
        now = Counter(row for rows in files.values() for row in rows)
        plain.execute("delete from events")
        for row in now.elements():
            plain.execute("insert into events values (?, ?, ?)", row)
        for name, (grain, hours, query) in MODELS.items():
            found = Counter(project.rows(as_text(f'from "{name}"')))
            assert found == expected_rows(plain, grain, hours, query, now), name
            marked = seeing(plain, grain, hours, (now - before) + (before - now))
            assert report.model(name)["intervals"] <= len(marked), name
        before = now
