"""Runs clang-tidy, as clang builds the sources: its precompiled header halves the time."""

import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.build import PRESET_FOLDERS, build

PRESET = "quick"


def _passes(file: Path) -> bool:
    database = str(PRESET_FOLDERS[PRESET])
    command = ["clang-tidy", "--quiet", "--warnings-as-errors=*", "-p", database, str(file)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def check(files: Sequence[Path]) -> bool:
    """Prints the findings in `files`, and returns whether there were none."""
    if not files:
        return True
    build(["CMakeFiles/base.dir/cmake_pch.hxx.pch"], PRESET)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(_passes, files))
    return all(results)
