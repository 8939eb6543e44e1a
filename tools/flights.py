"""Gives the example project its data: the nycflights13 tables, split into daily files."""

import csv
import io
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from tools.archives import Archive
from tools.paths import ROOT

EXAMPLE = ROOT / "examples" / "flights"
LAST_DAY = date(2013, 12, 31)
QUARANTINED = 4  # The exit code of each refresh, since the data has real faults.
NYCFLIGHTS13 = Archive(
    "nycflights13", "0.0.3", "d9ef2f5cf1bebca7e30b4daf69dcd7a8fd71f25b7196f5dc489879ad7e3e8a37"
)


def _read(content: bytes) -> list[list[str]]:
    """R writes a missing value as NA, which would turn a column of numbers into text."""
    rows = csv.reader(io.StringIO(content.decode()))
    return [["" if cell == "NA" else cell for cell in row] for row in rows]


def _write(path: Path, rows: Iterable[list[str]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def _by_day(header: list[str], rows: list[list[str]]) -> dict[date, list[list[str]]]:
    year, month, day = (header.index(name) for name in ("year", "month", "day"))
    days = defaultdict(list)
    for row in rows:
        days[date(int(row[year]), int(row[month]), int(row[day]))].append(row)
    return days


def write_data(data: Path, later: Path) -> None:
    """Writes the tables under `data`, except for the last day's files, which go under `later`."""
    files = NYCFLIGHTS13.read("nycflights13/data")
    with zipfile.ZipFile(io.BytesIO(files["flights.csv.zip"])) as archive:
        files["flights.csv"] = archive.read("flights.csv")
    for name in ("airlines.csv", "airports.csv", "planes.csv"):
        _write(data / name, _read(files[name]))
    for table in ("flights", "weather"):
        header, *rows = _read(files[f"{table}.csv"])
        for day, rows_of_day in _by_day(header, rows).items():
            folder = later if day == LAST_DAY else data
            _write(folder / table / f"{day}.csv", [header, *rows_of_day])


def copy_definition(project: Path) -> None:
    leave_out = shutil.ignore_patterns("data", ".headrace")
    shutil.copytree(EXAMPLE, project, ignore=leave_out, dirs_exist_ok=True)


def create_project(project: Path) -> None:
    """Copies the example to `project`, with all its data but the last day."""
    copy_definition(project)
    write_data(project / "data", project / "later")


def add_last_day(project: Path) -> None:
    shutil.copytree(project / "later", project / "data", dirs_exist_ok=True)
    shutil.rmtree(project / "later")
