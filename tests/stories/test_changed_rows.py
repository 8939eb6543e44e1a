"""Large tables follow a few changed rows, however the files hold them."""

import duckdb
import pytest

from tests.stories.test_incremental import follows

ORDERS = "select range as id, range % 5000 as customer, range % 7 as amount from range(300000)"
CUSTOMERS = "select range as customer, 'c' || range as name from range(4000)"


def save(project, name, sql):
    duckdb.execute(f"copy ({sql}) to '{project.write(f'data/{name}', '')}'")


@pytest.fixture
def large(project):
    raw = {"orders": "data/orders.parquet", "customers": "data/customers.csv"}
    project.configure(sources={"raw": raw})
    save(project, "orders.parquet", ORDERS)
    save(project, "customers.csv", CUSTOMERS)
    return project


def rows_by_part(project, table):
    return [part["rows"] for part in project.json("parts", table)["parts"]]


@pytest.mark.parametrize(
    ("edited", "rows"),
    [
        (f"select id, customer, if(id = 5, 99, amount) as amount from ({ORDERS})", [299999, 1]),
        (f"from ({ORDERS}) where id not in (0, 200000)", [299998]),
        (f"{ORDERS} union all from ({ORDERS}) where id = 5", [300000, 1]),
        (f"from ({ORDERS}) where id <> 3 order by hash(id)", [299999]),
    ],
)
def test_a_file_saved_with_a_few_rows_different_changes_only_those(large, edited, rows):
    large.models(
        m="select id, amount * 2 as twice from raw.orders",
        reader="select -id as id, twice from m",
        total="select count(*) as n, sum(twice) as twice, max(twice) as most from reader"
        " group by id % 9",
    )
    large.refresh()
    [first] = large.parts("reader")
    save(large, "orders.parquet", edited)
    assert large.refresh("--verify").having(action="incremental") == {"m", "reader", "total"}
    assert (large.parts("reader")[0], rows_by_part(large, "reader")) == (first, rows)
    digest = large.json("parts", "reader")["digest"]
    large.refresh("--everything")
    assert large.json("parts", "reader")["digest"] == digest


def test_a_file_with_other_rows_is_computed_in_full(large):
    large.models(m="select id, amount from raw.orders")
    large.refresh()
    save(large, "orders.parquet", f"select id, customer, amount + 1 as amount from ({ORDERS})")
    assert "more than half of its rows" in large.refresh().model("m")["reason"]


@pytest.mark.parametrize(
    "sql",
    [
        "select id, name from raw.orders join raw.customers using (customer)",
        "select id, name from raw.orders o left join raw.customers c on c.customer = o.customer",
        "select id, (select max(name) from raw.customers where customer = o.customer) as name"
        " from raw.orders o",
    ],
)
def test_a_changed_lookup_changes_the_rows_with_its_keys(large, sql):
    large.models(m=sql)
    large.refresh()
    [stored] = rows_by_part(large, "m")
    renamed = f"select customer, if(customer = 7, 'Ann', name) as name from ({CUSTOMERS})"
    save(large, "customers.csv", renamed)
    follows(large)
    assert rows_by_part(large, "m") == [stored - 60, 60]


@pytest.mark.parametrize(
    "condition",
    [
        "exists (from raw.customers c where c.customer = o.customer)",
        "not exists (from raw.customers c where c.customer = o.customer)",
        "customer in (select customer from raw.customers group by 1 having count(*) = 1)",
    ],
)
def test_a_grouping_follows_a_table_that_only_its_subquery_reads(large, condition):
    large.models(m=f"select amount, count(*) as n from raw.orders o where {condition} group by 1")
    large.refresh()
    save(
        large, "customers.csv", f"from ({CUSTOMERS}) where customer <> 7 union all select 4500, 'x'"
    )
    follows(large)


@pytest.mark.parametrize(
    "condition",
    [
        # A NULL among the customers takes every row away.
        "customer not in (select customer from raw.customers)",
        # Both names mean the subquery's own columns.
        "exists (from raw.customers c where c.customer = customer and name = 'x')",
        "exists (from raw.customers o where o.customer = o.customer and name = 'x')",
        "exists (from raw.customers c where c.customer = o.customer or name = 'x')",
    ],
)
def test_a_subquery_that_is_not_tied_by_a_key_is_not_followed(large, condition):
    large.models(m=f"select count(*) as n from raw.orders o where {condition}")
    large.refresh()
    before = large.value("from m")
    save(large, "customers.csv", f"{CUSTOMERS} union all values (null, 'y'), (9999, 'x')")
    assert large.refresh().model("m")["action"] == "computed"
    assert large.value("from m") != before


def test_going_back_to_an_earlier_version_brings_its_rows_back(large):
    large.models(m="from raw.orders", total="select count(*) as n, sum(id) as ids from m")
    large.refresh()
    save(large, "orders.parquet", f"from ({ORDERS}) where id <> 1")
    large.refresh()
    save(large, "orders.parquet", f"from ({ORDERS}) where id not in (1, 2)")
    large.refresh()
    large.models(total="select count(*) as n, sum(id) + 0 as ids from m")
    large.refresh()
    save(large, "orders.parquet", f"from ({ORDERS}) where id <> 1")
    assert large.refresh("--verify").having(action="incremental") == {"total"}
    assert large.value("select n from total") == 299999


def test_columns_may_have_the_names_of_duckdbs_row_numbers(large):
    large.models(m="select id as file_row_number, amount as file_index from raw.orders")
    large.refresh()
    save(large, "orders.parquet", f"from ({ORDERS}) where id <> 200000")
    follows(large)
    assert large.value("select count(*) from m where file_row_number = 200000") == 0


def test_a_lost_deletion_list_is_damage_and_the_table_is_computed_again(large):
    large.models(m="from raw.orders")
    large.refresh()
    save(large, "orders.parquet", f"from ({ORDERS}) where id <> 1")
    large.refresh()
    deletions = large.json("parts", "m")["parts"][0]["deletions"]
    large.remove(deletions)
    assert [each["path"] for each in large.json("verify", exits=1)["damage"]] == [deletions]
    assert large.refresh().model("m")["action"] == "computed"
    assert large.value("select count(*) from m") == 299999


def test_a_file_with_too_many_rows_to_compare_is_computed_in_full(large):
    large.configure(incremental={"compare_from": 1000})
    large.models(m="select id, amount from raw.orders")
    large.refresh()
    save(large, "orders.parquet", f"from ({ORDERS}) where id <> 0")
    assert large.refresh().model("m")["action"] == "computed"
    save(large, "orders.parquet", f"from ({ORDERS}) where id not in (0, 299999)")
    follows(large)
