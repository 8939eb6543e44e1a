"""A table reads back with exactly the types and values that its query produced."""

import math

import duckdb
import pyarrow.parquet
import pytest

VALUES = {
    "integer_sum": "(select sum(x) from (values (9007199254740992::bigint), (1)) t(x))",
    "widest": "170141183460469231731687303715884105727::hugeint",
    "lowest": "(-170141183460469231731687303715884105728)::hugeint",
    "unsigned": "340282366920938463463374607431768211455::uhugeint",
    "bignum": "repeat('9', 60)::bignum",
    "decimal": "1234567890123456789012345678.0123456789::decimal(38, 10)",
    "zeros": "unnest(['0', '-0', 'nan', 'inf', '-inf', '5e-324'])::double",
    "interval": "unnest([interval '-1 month 2 days 3 microseconds', interval 100 hours])",
    "timetz": "'12:00:00+02'::timetz",
    "seconds": "'2020-01-01 01:02:03'::timestamp_s",
    "nanoseconds": "'2020-01-01 01:02:03.123456789'::timestamp_ns",
    "infinity": "unnest(['infinity', '-infinity', '0044-03-15 (BC)'])::date",
    "enum": "'it''s'::enum('z', 'it''s')",
    "array": "[1, null, 3]::int[3]",
    "bit": "'0010'::bit",
    "union": "unnest([union_value(n := 2)::union(n int, s text), union_value(s := '2')])",
    "blob": "'\\x00\\xFF'::blob",
    "text": "unnest(['', null, 'a' || chr(0) || 'b', 'NULL'])",
    "json": "'{\"a\":  1}'::json",
    "uuid": "'ffffffff-0000-0000-0000-000000000001'::uuid",
    "nested": "{'a b': [interval '-1 microsecond'], 'm': map {9007199254740993::hugeint: 1}}",
    "empty_list": "unnest([[], null, [null::int]])",
    "null": "null",
}


def spelled(source):
    return f"select typeof(columns(*)), columns(*)::varchar from {source}"


@pytest.mark.parametrize("name", VALUES)
def test_a_reader_sees_the_same_from_a_computed_and_a_reused_table(project, name):
    sql = f"select {VALUES[name]} as x"
    seen = "select typeof(x) as type, x::varchar as text from stored"
    project.models(stored=sql, early=seen)
    project.refresh()
    project.models(late=seen + " where true")
    assert project.refresh().computed == {"late"}

    expected = sorted(duckdb.sql(spelled(f"({sql})")).fetchall(), key=str)
    for query in (spelled("stored"), "from early", "from late"):
        assert sorted(project.rows(query), key=str) == expected, query


def test_every_duckdb_type_survives(project):
    project.models(stored="from test_all_types()", early="from stored")
    project.refresh()
    project.models(late="from stored where true")
    project.refresh()
    expected = project.rows(spelled("test_all_types()"))
    assert len(expected) == 3
    for table in ("stored", "early", "late"):
        assert project.rows(spelled(table)) == expected, table


def test_a_collation_and_an_enums_order_reach_readers(project):
    seen = "select count(*) filter (s = 'a') as n, min(e)::varchar as least from stored"
    project.models(
        stored="select s collate nocase as s, e::enum('z', 'a') as e "
        "from (values ('a', 'a'), ('A', 'z')) t(s, e)",
        early=seen,
    )
    project.refresh()
    project.models(late=seen + " where true")
    project.refresh()
    assert project.rows("from early, late") == [(2, "z", 2, "z")]


@pytest.mark.parametrize("sql", ["select 1 as id, 2 as ID", "from (select 1 id), (select 2 id)"])
def test_two_columns_with_one_name_are_refused(project, sql):
    project.models(a=sql)
    error = project.refresh(exits=1)["error"]
    assert (error["code"], error["file"]) == ("DUPLICATE_COLUMN", "models/a.sql")
    assert "id" in error["message"].lower()


def test_a_type_that_cannot_be_kept_is_refused_by_column_name(project):
    project.models(a="select 1 as fine, sum(1) export_state as odd")
    error = project.refresh(exits=1)["error"]
    assert error["code"] == "UNSUPPORTED_TYPE"
    assert "odd" in error["message"]


def test_an_empty_result_is_a_table_with_its_columns(project):
    project.models(a="select 1::hugeint as x, 'a' as y where false", b="from a")
    assert project.refresh().model("b")["rows"] == 0
    assert project.json("parts", "b")["columns"] == [
        {"name": "x", "type": "HUGEINT"},
        {"name": "y", "type": "VARCHAR"},
    ]


def test_parts_are_ordinary_parquet(shop):
    shop.refresh()
    assert pyarrow.parquet.read_table(shop.parts("names")).to_pydict() == {"name": ["Ann", "Bob"]}
    assert str(shop.parts("names")[0].name) in shop.run("parts", "names").stdout


@pytest.mark.parametrize("others", [[1.0], [1.0, 2.0]])
def test_nan_is_read_though_a_files_statistics_leave_it_out(project, others):
    values = [math.nan, *others]
    table = pyarrow.table({"x": values, "s": [{"y": value} for value in values]})
    pyarrow.parquet.write_table(table, project.write("data/a.parquet", ""))
    project.configure(sources={"raw": {"a": "data/a.parquet"}})
    project.models(
        m="select (select count(*) from raw.a where x > 10) as above,"
        " (select count(*) from raw.a where s.y > 10) as nested, isnan(max(x)) as most from raw.a"
    )
    project.refresh()
    assert project.rows("from m") == [(1, 1, True)]
