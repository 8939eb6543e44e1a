"""Lets several checkouts share the cache folder safely."""

import fcntl
import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.paths import CACHE


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    """Holds the lock called `name`, waiting for any other process that has it."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"Waiting for another ./dev to finish: {name}", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def once(folder: Path, step: str, version: str, work: Callable[[], object]) -> None:
    """Does `work` unless it has finished in `folder` at this `version`.

    Work that was interrupted is done again, so it must tolerate its own leftovers.
    """
    stamp = folder / f".{step}.done"

    def is_done() -> bool:
        return stamp.exists() and stamp.read_text() == version

    if is_done():
        return
    with exclusive(step):
        if is_done():
            return
        print(f"Setting up {step} in {folder}", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        work()
        stamp.write_text(version)
