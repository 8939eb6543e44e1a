"""A few large models over events in daily files."""

from datetime import date
from pathlib import Path

import duckdb

from bench.workload import Model, Source, Workload, draw, generate, literal

USERS = 100_000
# With the usual 30 days.
LATER_DAY = date(2026, 1, 31)

MODELS = [
    Model(
        "stg_events",
        "select event_id, ts, ts::date as day, user_id, kind, page, cents\n"
        "from raw.events\nwhere kind <> 'ping'",
    ),
    Model("stg_users", "select user_id, upper(country) as country, plan\nfrom raw.users"),
    Model(
        "user_events",
        "select e.event_id, e.day, e.user_id, e.kind, e.cents, u.country, u.plan\n"
        "from stg_events as e\njoin stg_users as u on u.user_id = e.user_id",
    ),
    Model(
        "daily_totals",
        "select day, country, count(*) as events, sum(cents)::bigint as cents\n"
        "from user_events\ngroup by day, country",
    ),
    Model(
        "user_totals",
        "select user_id, count(*) as events, sum(cents)::bigint as cents\n"
        "from user_events\ngroup by user_id",
    ),
    Model(
        "daily_users",
        "select day, count(distinct user_id) as users\nfrom stg_events\ngroup by day",
    ),
    Model(
        "top_users",
        "select user_id, events, cents\nfrom user_totals\norder by cents desc, user_id\nlimit 100",
    ),
]

USERS_SQL = f"""
    select
        user_id,
        ['us', 'de', 'fr', 'gb', 'in', 'br', 'jp', 'ca']
            [1 + ({draw("user_id", 5)} % 8)::integer] as country,
        ['free', 'team', 'business'][1 + ({draw("user_id", 6)} % 3)::integer] as plan
    from range({USERS}) as ids(user_id)
"""


def _events_sql(day: int, first_id: int, rows: int) -> str:
    return f"""
        select
            event_id,
            timestamp '2026-01-01' + to_days({day})
                + to_microseconds((event_id - {first_id}) * 86400000 // {rows} * 1000) as ts,
            ({draw("event_id", 1)} % {USERS})::bigint as user_id,
            ['view', 'view', 'view', 'view', 'click', 'click', 'click', 'cart', 'buy', 'ping']
                [1 + ({draw("event_id", 2)} % 10)::integer] as kind,
            '/page/' || {draw("event_id", 3)} % 500 as page,
            ({draw("event_id", 4)} % 20000)::bigint as cents
        from range({first_id}, {first_id + rows}) as ids(event_id)
    """


def heavy(
    folder: Path,
    rows: int = 10_000_000,
    days: int = 30,
    suffix: str = "parquet",
    later_rows: int | None = None,
) -> Workload:
    """One more day arrives later, with `later_rows` events or as many as the others have."""

    def write(data: Path, later: Path) -> None:
        with duckdb.connect() as database:
            database.execute(f"copy ({USERS_SQL}) to {literal(data / f'users.{suffix}')}")
            for day in range(days + 1):
                start, end = rows * day // days, rows * (day + 1) // days
                count = later_rows if day == days and later_rows else end - start
                path = (later if day == days else data) / "events" / f"day_{day:04}.{suffix}"
                path.parent.mkdir(exist_ok=True)
                database.execute(f"copy ({_events_sql(day, start, count)}) to {literal(path)}")

    generate(folder, __file__, write)
    sources = {
        "raw.events": Source(folder / "data" / "events" / f"*.{suffix}"),
        "raw.users": Source(folder / "data" / f"users.{suffix}"),
    }
    return Workload(folder, sources, MODELS)
