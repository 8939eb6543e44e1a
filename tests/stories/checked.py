"""What the stories about checks share."""

import json

from tests.stories.project import with_header

HELD = 3
QUARANTINED = 4


def declare_orders(project, **keys):
    """raw.orders is every file in data/, and `total` sums the model `orders`."""
    source = {"path": "data/*.csv", "columns": {"id": "integer", "amount": "integer"}}
    project.configure(sources={"raw": {"orders": source | keys}})
    project.models(total="select sum(amount)::int as amount from orders")


def land(project, file, *rows):
    lines = (",".join("" if cell is None else str(cell) for cell in row) for row in rows)
    project.write(f"data/{file}.csv", "id,amount\n" + "".join(f"{line}\n" for line in lines))


def check_orders(project, sql="from raw.orders", **keys):
    """Unless `keys` say otherwise, no amount may be negative."""
    project.models(orders=with_header(sql, **({"columns": {"amount": {"min": 0}}} | keys)))


def violations(table):
    """Of one table in a report: how many rows broke each check."""
    return {each["check"]: each["rows"] for each in table.get("violations", [])}


def flagged(project, table, columns="id", *arguments):
    """The rows of `quarantine.NAME` or `violations.NAME`, each with the checks that it broke."""
    sql = f"select {columns}, to_json(list_sort(failed_checks))::varchar from {table} order by all"
    return [(*row[:-1], *json.loads(row[-1])) for row in project.rows(sql, *arguments)]
