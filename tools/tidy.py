"""Runs clang-tidy on sources that GCC builds."""

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.build import build
from tools.paths import BUILD
from tools.process import output

GCC_ONLY_FLAGS = ("-Winvalid-pch", "-fpch-preprocess", "-flto", "-fno-fat-lto-objects", "-fmodule")


def _flags_to_find_gcc() -> list[str]:
    compiler = os.environ["CXX"]
    libgcc = Path(output(compiler, "-print-libgcc-file-name").strip())
    return [
        f"--sysroot={output(compiler, '-print-sysroot').strip()}",
        f"--gcc-install-dir={libgcc.parent.resolve()}",
        "-Wno-unknown-warning-option",
        "-Wno-ignored-optimization-argument",
        "-Wno-unused-command-line-argument",
    ]


def _without_gcc_flags(command: str) -> list[str]:
    """Drops what clang cannot use, above all GCC's precompiled header."""
    kept: list[str] = []
    for argument in shlex.split(command):
        if "cmake_pch" in argument and kept[-1] == "-include":
            kept.pop()
        elif not argument.startswith(GCC_ONLY_FLAGS):
            kept.append(argument)
    return kept


def _write_database(folder: Path) -> None:
    extra = _flags_to_find_gcc()
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    for entry in entries:
        entry["arguments"] = _without_gcc_flags(entry.pop("command")) + extra
    (folder / "compile_commands.json").write_text(json.dumps(entries))


def _passes(database: str, file: Path) -> bool:
    command = ["clang-tidy", "--quiet", "--warnings-as-errors=*", "-p", database, str(file)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def check(files: Sequence[Path]) -> bool:
    """Prints the findings in `files`, and returns whether there were none."""
    if not files:
        return True
    build(["build.ninja"])  # Brings compile_commands.json up to date and compiles nothing.
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        _write_database(Path(database))
        results = list(pool.map(lambda file: _passes(database, file), files))
    return all(results)
