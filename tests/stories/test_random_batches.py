"""After each of a sequence of random batches, merge and history must equal a plain computation."""

import random
from collections import Counter

import pytest

from tests.stories.project import with_header

KEYS = [(a, b) for a in (None, 1, 2, 3) for b in (None, "x")]
COLUMNS = {"a": "integer", "b": "varchar", "v": "integer", "n": "integer"}


@pytest.mark.parametrize("seed", range(2))
def test_random_batches(project, seed):
    chance = random.Random(seed)
    project.configure(sources={"raw": {"t": {"path": "t.csv", "columns": COLUMNS}}})
    keys = {"key": ["a", "b"], "newest_by": "n", "delete_when": "v = 0"}
    project.models(
        m=with_header("from raw.t", kind="merge", **keys),
        h=with_header("from raw.t", kind="history", ignore="n", **keys),
    )
    merged, current, closed = {}, {}, []
    for _ in range(25):
        rows = [
            (*chance.choice(KEYS), chance.choice([None, 0, 1, 2]), n)
            for n in range(chance.randrange(12))
        ]
        lines = [",".join("" if cell is None else str(cell) for cell in row) for row in rows]
        project.write("t.csv", "\n".join([",".join(COLUMNS), *lines, ""]))
        project.refresh("--yes")

        batch = {(a, b): v for a, b, v, _ in rows}
        merged = {key: v for key, v in (merged | batch).items() if v != 0}
        before, current = current, {key: v for key, v in batch.items() if v != 0}
        closed += before.items() - current.items()
        for sql, expected in (
            ("m", merged.items()),
            ("h where valid_to is null", current.items()),
            ("h where valid_to > valid_from", closed),
        ):
            found = Counter(project.rows(f"select a, b, v from {sql}"))
            assert found == Counter((*key, v) for key, v in expected)
