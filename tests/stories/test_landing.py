"""`sync`, `land`, "no data yet", freshness, and the keys of remote sources."""

import pyarrow as pa
import pytest
from deltalake import write_deltalake

from tests.stories.project import wait_until
from tests.stories.remote import declare, fails, moved, source
from tests.stories.servers import Relay


def land(project, text, *arguments, name="batch.csv", **options):
    return project.json("land", "raw.t", project.write(name, text), *arguments, **options)


def test_a_second_refresh_moves_only_the_new_bytes(project, database, web, day):
    database.run(
        "create table orders (id int primary key, item int, day date, note text);"
        f"insert into orders select n, n % 2, '{day(0)}'::date - n % 20, md5(n::text)"
        " from generate_series(1, 50000) as n"
    )
    rates = {day(-offset): 1 for offset in range(20)}
    web.answer = lambda request: f"day,rate\n{request.query['d']},{rates[request.query['d']]}\n"
    lake = project.root / "lake"
    write_deltalake(lake, pa.table({"item": range(2), "price": [1, 10]}))
    window = {"refresh": "window", "start": day(-19), "time_column": "day"}
    raw = {
        "orders": {"postgres": "${DB}", "table": "orders", "refresh": "stream", "bookmark": "id"},
        "rates": {"url": web.url + "/?d={from}", **window},
        "items": {"delta": "lake"},
    }
    project.configure(sources={"raw": raw})
    project.models(
        sales="select id, price * rate as amount"
        " from raw.orders join raw.rates using (day) join raw.items using (item)",
        total="select sum(amount)::int as amount from sales",
    )
    with Relay(database.port) as relay:
        project.env["DB"] = database.url.replace(str(database.port), str(relay.port))
        project.refresh()
        assert project.value("from total") == 25000 * 11
        assert relay.received > 3_000_000
        before = {name: set(project.parts(f"raw.{name}")) for name in raw}
        old_files = set(lake.glob("*.parquet"))

        database.run(f"insert into orders values (50001, 2, '{day(-1)}', 'new')")
        rates[day(0)] = 2
        write_deltalake(lake, pa.table({"item": [2], "price": [100]}), mode="append")
        relay.received = web.sent = 0
        plan = project.json("plan")
        assert relay.received == web.sent == 0
        report = project.refresh("--verify")

    for name in raw:
        planned, done = source(plan, f"raw.{name}"), source(report, f"raw.{name}")
        assert all(planned[key] == done[key] for key in ("action", "detail", "expected_bytes"))
    assert relay.received < 5000
    assert (
        web.sent == source(report, "raw.rates")["fetched_bytes"] == len(f"day,rate\n{day(0)},2\n")
    )
    [new_file] = set(lake.glob("*.parquet")) - old_files
    assert source(report, "raw.items")["fetched_bytes"] == new_file.stat().st_size
    assert {name: source(report, f"raw.{name}")["action"] for name in raw} == {
        "orders": "stream",
        "rates": "window",
        "items": "log",
    }
    assert [len(set(project.parts(f"raw.{name}")) - before[name]) for name in raw] == [1, 1, 1]
    assert project.value("from total") == (25000 * 11) + 2500 + 100


def test_a_push_lands_once_for_each_key(project):
    declare(project, push=True, columns={"n": "integer"})
    project.models(total="select sum(n)::int as n from raw.t")
    assert source(project.refresh())["no_data"] == "never_written"
    first = "n,v\n" + "1,a\n" * 10
    assert moved(land(project, first, "--key", "first")) == (10, 0)
    assert land(project, first, "--key", "first")["repeated"]
    assert (
        land(project, "n,v\n9,z\n", "--key", "first", exits=1)["error"]["code"] == "ALREADY_EXISTS"
    )
    assert source(project.json("status"))["reason"] == "newer rows have landed"
    assert source(project.refresh())["no_data"] is None

    assert [land(project, '{"n": 2}', name="b.jsonl")["repeated"] for _ in "ab"] == [False, True]
    for text, code, words in (
        ("n,v\nx,a\n", "SOURCE_MALFORMED", "line 2 of"),
        ("n,w\n1,a\n", "SOURCE_CHANGED", "lost column v"),
        ("", "SOURCE_MALFORMED", "empty"),
    ):
        bad = project.write("bad.csv", text)
        fails(project, code, words, command=["land", "raw.t", bad, "--key", "third"])
    land(project, "v;n\r\nc;4\r\n", "--key", "third")
    report = project.refresh("--verify")
    assert (moved(report), report.model("total")["action"]) == ((2, 0), "incremental")
    assert project.value("from total") == 16


def test_pushed_rows_are_packed_and_never_collected(project):
    declare(project, push=True)
    project.configure(retention={"newest": 1, "daily_days": 0, "manual_days": 0})
    project.models(copy="from raw.t")
    for n in range(20):
        land(project, f"n,blank\n{n},{'' if n < 19 else 5}\n")
        if n in (15, 16, 17):
            assert moved(project.refresh("--verify")) == (16 if n == 15 else 1, 0)
    project.run("gc")
    project.refresh("--verify")
    assert project.rows("select sum(n)::int, sum(blank)::int from copy") == [(190, 5)]
    assert len(project.parts("raw.t")) == 4

    project.write("data.csv", "n\n1\n")
    declare(project, path="data.csv")
    fails(project, "CONFIRMATION_REQUIRED", "pushed")
    assert source(project.refresh("--yes"))["rows"] == 1


def test_damage_to_pushed_rows_is_found_before_any_run_has_read_them(project):
    declare(project, push=True)
    land(project, "n\n1\n")
    [part] = project.stored_files()
    part.write_bytes(b"other")
    assert part.name in project.run("verify", exits=1).stdout
    fails(project, "DAMAGED", "pushed rows")


def test_sync_lands_what_it_can_and_runs_nothing(shop, web):
    shop.refresh()
    raw = {"orders": "data/orders.csv", "customers": "data/customers.csv"}
    shop.configure(sources={"raw": raw | {"t": {"url": web.url, "refresh": "closed"}}})
    shop.append("data/orders.csv", "4,2,100\n")
    synced = shop.json("sync", exits=1)
    assert (moved(synced, "raw.orders"), source(synced)["error"]["code"]) == (
        (4, 3),
        "SOURCE_MISSING",
    )
    assert (len(shop.runs()), shop.value("select count(*) from orders")) == (1, 3)
    web.serve("n\n1\n")
    assert [entry["name"] for entry in shop.json("sync", "raw.t")["sources"]] == ["raw.t"]
    shop.run("gc")
    report = shop.refresh()
    assert (moved(report, "raw.orders"), moved(report)) == ((4, 3), (1, 0))
    assert len(web.requests) == 2


def test_no_data_yet_keeps_its_reason(project, web, database):
    (project.root / "inbox").mkdir()
    polled = {"refresh": "poll"}
    reasons = {
        "not_connected": [
            {},
            {"path": "nowhere/*.csv", "enabled": False},
            {"postgres": "${UNSET}", "table": "t", "enabled": False, **polled},
            {"delta": "nowhere"},
        ],
        "not_enabled": [
            {"path": "inbox", "enabled": False},
            {"postgres": "${DB}", "table": "billing", "enabled": False, **polled},
        ],
        "never_written": [
            {"path": "inbox/*.csv"},
            {"url": web.url, "refresh": "closed"},
            {"postgres": "${DB}", "table": "t", **polled},
            {"delta": "inbox"},
            {"push": True},
        ],
    }
    optional = {"optional": True, "columns": {"n": "integer"}}
    raw = {f"{why}{i}": keys | optional for why in reasons for i, keys in enumerate(reasons[why])}
    project.configure(sources={"raw": raw})
    project.models(all_rows=" union all ".join(f"select n from raw.{name}" for name in raw))
    project.run("check")
    first = project.refresh()
    for answer in (first, project.json("status")):
        found = {entry["name"]: (entry["rows"], entry["no_data"]) for entry in answer["sources"]}
        assert found == {f"raw.{name}": (0, name[:-1]) for name in raw}
    for command in ("refresh", "status"):
        assert "no data yet (not_enabled): the stream billing" in project.run(command).stdout

    web.serve("n\n1\n")
    database.run("create table t as select 2 as n")
    assert source(project.refresh(), "raw.never_written1")["no_data"] is None
    assert project.rows("from all_rows order by n") == [(1,), (2,)]
    assert project.json("show", first["run"])["sources"] == first["sources"]


def test_freshness_is_kept_with_each_run(project, web):
    web.serve("n\n1\n")
    keys = {"url": web.url, "refresh": "poll", "stale_after": "1s"}
    declare(project, **keys)
    first = project.refresh()
    assert source(first)["freshness"] == {
        "landed_at": first["as_of"],
        "age_seconds": 0,
        "overdue": False,
        "arrival": "batch",
        "connection": "connected",
        "cause": None,
    }
    wait_until(lambda: "older than its stale_after" in project.run("status").stdout)
    declare(project, **keys, enabled=False)
    later = source(project.refresh())
    assert (later["rows"], later["action"], later["no_data"]) == (1, "skip", None)
    assert (later["freshness"]["overdue"], later["freshness"]["connection"]) == (
        True,
        "not_enabled",
    )
    assert later["freshness"]["landed_at"] == first["as_of"]
    assert source(project.json("show", first["run"])) == source(first)


URL = "https://example.com/x"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"url": URL}, "needs 'refresh'"),
        ({"url": URL, "refresh": "daily"}, "unknown refresh"),
        ({"url": URL, "path": "x.csv"}, "not both"),
        ({"url": "ftp://example.com", "refresh": "poll"}, "http://"),
        ({"url": URL, "refresh": "window", "start": "2026-01-01"}, "{from}"),
        ({"url": URL + "{from}", "refresh": "window", "start": "soon"}, "not a time"),
        (
            {"url": URL, "refresh": "poll", "bookmark": "id"},
            "only for sources with refresh: stream",
        ),
        ({"url": URL, "refresh": "poll", "headers": {"Authorization": "Bearer x"}}, "secret"),
        ({"postgres": "postgresql://a:b@db/x", "table": "t", "refresh": "poll"}, "secret"),
        ({"postgres": "host=db password=b", "table": "t", "refresh": "poll"}, "secret"),
        ({"postgres": "${DB}", "refresh": "poll"}, "'table' or a 'query'"),
        ({"postgres": "${DB}", "table": "t", "refresh": "stream"}, "'bookmark'"),
        ({"push": True, "keep_deleted": True}, "only for sources with a path"),
        ({"path": "x.csv", "stale_after": "long"}, "not a stale_after"),
    ],
)
def test_a_wrong_declaration_is_explained(project, keys, words):
    declare(project, **keys)
    error = project.refusal("check", exits=2)
    assert (error["file"], error["line"] > 1) == ("headrace.yaml", True)
    assert words in error["message"]
