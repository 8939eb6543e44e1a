"""Finds the tables that a query names, with DuckDB's parser, and swaps them for other text."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import duckdb


@dataclass(frozen=True)
class Reference:
    start: int
    name: str
    has_alias: bool


def _table_nodes(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict):
        if node.get("type") == "BASE_TABLE":
            yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _table_nodes(child)


@cache
def references(sql: str) -> list[Reference]:
    """Lists every table name in `sql`, its own CTEs among them, in order of position."""
    [(text,)] = duckdb.execute("select json_serialize_sql(?::varchar)", [sql]).fetchall()
    tree = json.loads(text)
    if tree["error"]:
        raise ValueError(f"{tree['error_message']} in: {sql}")
    found = set()
    for node in _table_nodes(tree):
        start = len(sql.encode()[: node["query_location"]].decode())
        name = ".".join(filter(None, [node["schema_name"], node["table_name"]]))
        found.add(Reference(start, name, bool(node["alias"])))
    return sorted(found, key=lambda reference: reference.start)


def replace_tables(sql: str, replacement: Callable[[str], str | None]) -> str:
    """Swaps each table name for what `replacement` gives, or leaves it if that is None."""
    for reference in reversed(references(sql)):
        if (text := replacement(reference.name)) is None:
            continue
        if not reference.has_alias:
            text += f" as {reference.name.rpartition('.')[2]}"
        sql = sql[: reference.start] + text + sql[reference.start + len(reference.name) :]
    return sql
