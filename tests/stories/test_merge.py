"""`kind: merge`, and what it shares with `kind: history`."""

import duckdb
import pytest

from tests.stories.project import with_header


def given(project, values, columns="id, v", **keys):
    """Makes `m` a model whose query gives these rows."""
    sql = f"from (values {values}) t({columns})"
    project.models(m=with_header(sql, **({"kind": "merge", "key": ["id"]} | keys)))


def apply(project, values, columns="id, v", **keys):
    given(project, values, columns, **keys)
    project.refresh()
    return project.rows("from m order by all")


def test_it_upserts_and_keeps_the_other_rows(project):
    apply(project, "(1, 'a'), (2, 'b')")
    assert apply(project, "(2, 'c'), (3, null)") == [(1, "a"), (2, "c"), (3, None)]


def test_null_equals_null_in_a_key(project):
    apply(project, "(1, null, 'a')", "id, region, v", key=["id", "region"])
    assert apply(project, "(1, null, 'b')", "id, region, v", key=["id", "region"]) == [
        (1, None, "b")
    ]


@pytest.mark.parametrize("kind", ["merge", "history"])
def test_a_repeated_key_is_named_and_changes_nothing(project, kind):
    rows = apply(project, "(1, 'a')", kind=kind)
    given(project, "(5, 'a'), (5, 'a'), (6, 'b')", kind=kind)
    error = project.refusal("refresh")
    assert (error["code"], error["file"]) == ("DUPLICATE_KEY", "models/m.sql")
    assert "2 rows with the key id = 5" in error["message"]
    assert project.rows("from m") == rows


def test_newest_by_decides_unless_it_ties(project):
    rows = "(1, 'old', 1), (1, 'new', 2), (1, 'new', 2), (1, 'unknown', null)"
    assert apply(project, rows, "id, v, n", newest_by="n") == [(1, "new", 2)]
    given(project, "(1, 'x', 3), (1, 'y', 3)", "id, v, n", newest_by="n")
    assert "same n" in project.refusal("refresh")["message"]


def test_delete_when_removes_a_key(project):
    keys = {"delete_when": "v = 'gone'"}
    assert apply(project, "(1, 'a'), (2, null), (3, 'gone')", **keys) == [(1, "a"), (2, None)]
    assert apply(project, "(1, 'gone'), (2, 'gone')", **keys) == []
    assert apply(project, "(1, 'back')", **keys) == [(1, "back")]


def test_columns_are_matched_by_name(project):
    apply(project, "(1, 'a'), (2, 'b')")
    assert apply(project, "(2, 7, 'c')", "id, n, V") == [(1, None, "a"), (2, 7, "c")]
    assert apply(project, "(8, 2), (9, 3)", "n, id") == [(8, 2, "c"), (9, 3, None), (None, 1, "a")]


def test_a_new_type_must_hold_the_stored_values(project):
    apply(project, "(1, 1)")
    assert apply(project, "(2, 1.5::double)") == [(1, 1), (2, 1.5)]
    given(project, "(3, 2)")
    error = project.refusal("refresh")
    assert error["code"] == "PAST_CONFLICT"
    assert "value 1.5" in error["message"]
    assert apply(project, "(3, null)") == [(1, 1), (2, 1.5), (3, None)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("0.0::double", "-(0.0::double)"),
        ("interval 1 month", "interval 30 days"),
        ("'a' collate nocase", "'A' collate nocase"),
        ("[1::hugeint]", "[170141183460469231731687303715884105727::hugeint]"),
    ],
)
def test_values_that_sql_calls_equal_are_still_a_change(project, before, after):
    for value in (before, after):
        project.models(m=with_header(f"select 1 id, {value} v", kind="merge", key="id"))
        project.refresh()
    assert project.value("select v::varchar from m") == project.value(f"select ({after})::varchar")


@pytest.mark.parametrize("kind", ["merge", "history"])
def test_a_batch_that_changes_nothing_writes_nothing(project, kind):
    apply(project, "(1, 'a'), (2, 'b')", kind=kind)
    files = project.stored_files()
    given(project, "(2, 'b'), (1, 'a')", kind=kind)
    assert project.refresh()["unchanged"]
    assert project.refresh().model("m")["action"] == "reused"
    assert project.refresh("--everything")["unchanged"]
    assert project.stored_files() == files
    assert not project.json("status").model("m")["stale"]


def test_only_touched_parts_are_written_again_and_small_ones_are_compacted(project):
    apply(project, "(0, 0)")
    [first] = project.parts("m")
    apply(project, "(1, 0), (2, 0)")
    apply(project, "(2, 1)")
    assert first in project.parts("m")
    for key in range(3, 20):
        rows = apply(project, f"({key}, 0)")
    assert rows == [(key, int(key == 2)) for key in range(20)]
    assert len(project.parts("m")) < 10


def test_a_large_part_stays_and_lists_the_rows_that_it_lost(project):
    sql = "select nullif(range, 5)::int id, 0 v from range(800000)"
    project.models(m=with_header(sql, kind="merge", key="id"))
    project.refresh()
    [first] = project.parts("m")
    for key in (799999, 7):
        given(project, f"({key}, 1)")
        project.refresh()
    project.run("gc")
    part = project.json("parts", "m")["parts"][0]
    assert (part["path"], part["rows"]) == (str(first), 799998)
    assert duckdb.sql(f"from '{part['deletions']}'").fetchall() == [(7,), (799999,)]
    assert project.rows("select count(*), count(distinct id), sum(v)::int from m") == [
        (800000, 799999, 2)
    ]


def test_a_reader_works_from_the_change(project):
    project.models(total="select count(*) n, sum(v)::int v from m")
    apply(project, "(1, 1), (2, 2), (3, 3)")
    given(project, "(4, 4)")
    assert project.refresh("--verify").having(action="incremental") == {"m", "total"}
    assert project.rows("from total") == [(4, 10)]


@pytest.mark.parametrize(
    ("header", "code", "line"),
    [
        ("kind: merge", "INVALID_VALUE", 2),
        ("kind: merge\nkey: []", "INVALID_VALUE", 2),
        ("kind: merge\nkey: [id, ID]", "INVALID_VALUE", 3),
        ("key: id", "INVALID_VALUE", 2),
        ("kind: merge\nkey: id\nignore: v", "INVALID_VALUE", 4),
        ("kind: merge\nkey: idd", "UNKNOWN_COLUMN", 3),
        ("kind: merge\nkey: id\nnewest_by: n", "UNKNOWN_COLUMN", 4),
        ("kind: merge\nkey: id\ndelete_when: gone", "INVALID_VALUE", 4),
        ("kind: merge\nkey: id\ndelete_when: random() < 0.5", "INVALID_VALUE", 4),
        ("kind: merge\nkey: id\ndelete_when: id in (from m)", "INVALID_VALUE", 4),
        ("kind: history\nkey: id\nchanged_at: v", "INVALID_VALUE", 4),
        ("kind: history\nkey: id\nignore: id", "INVALID_VALUE", 4),
    ],
)
def test_a_wrong_header_is_refused_at_its_line(project, header, code, line):
    project.models(m=f"/* headrace\n{header}\n*/ select 1 id, 2 v")
    for command, exits in (("check", 2), ("refresh", None)):
        error = project.refusal(command, exits=exits)
        assert (error["code"], error["line"]) == (code, line)


def test_a_key_from_before_standard_time_is_found(project):
    project.configure(timezone="America/New_York")
    key = "timestamptz '1800-01-01 00:00:00+00'"
    apply(project, f"({key}, 'a')")
    assert [value for _, value in apply(project, f"({key}, 'b')")] == ["b"]
