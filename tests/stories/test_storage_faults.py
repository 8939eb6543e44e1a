"""A full disk, and files that go missing or change."""

import os
import resource
import shlex
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

LARGE = "select md5(range::varchar) as h from range($n)"


def flip_a_byte(path):
    """Keeps the size and the modification time."""
    before = path.stat()
    content = bytearray(path.read_bytes())
    content[len(content) // 8] ^= 1
    path.chmod(0o644)
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


HARMS = pytest.mark.parametrize("harm", [flip_a_byte, os.unlink])


@pytest.mark.parametrize("most_bytes", [0, 4096, 40_000, 500_000])
def test_a_write_that_does_not_fit_leaves_the_live_run(project, most_bytes):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    project.configure(vars={"n": 1})
    project.models(a=LARGE)
    live = project.refresh()["run"]
    report = project.refresh("--var", "n=100000", exits=1, preexec_fn=limit_files)
    assert report["error"]["code"] == "STORAGE"
    assert (project.live(), project.value("select count(*) from a")) == (live, 1)
    assert project.json("verify")["ok"] is True
    assert project.refresh("--var", "n=100000").model("a")["rows"] == 100_000


def test_a_full_disk_can_be_read_and_recovers(project):
    project.configure(vars={"n": 1})
    project.models(a=LARGE)
    disk = project.root / ".headrace"
    disk.mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size=1m none {shlex.quote(str(disk))}"
    if subprocess.run(shlex.join([*private, mount]), shell=True, check=False).returncode != 0:
        pytest.skip("this machine does not let a user mount a small tmpfs")
    filler = shlex.quote(str(disk / "filler"))
    script = f"""
        {mount}
        step() {{ {shlex.join(map(str, project.command()))} "$@" >&2; echo "$1 $?"; }}
        step refresh
        step refresh --var n=200000
        cat /dev/zero > {filler}
        step query "select if(count(*) = 1, 'whole', error('changed')) from a"
        step status
        step refresh --var n=2
        rm {filler}
        step refresh --var n=2
        step verify
    """
    result = subprocess.run(
        [*private, script], env=project.env, capture_output=True, text=True, check=False
    )
    steps = "refresh 0, refresh 1, query 0, status 0, refresh 1, refresh 0, verify 0"
    assert result.stdout.splitlines() == steps.split(", "), result.stderr
    assert result.stderr.count("error STORAGE") == 2


@HARMS
def test_a_harmed_part_is_named_never_read_and_built_again(shop, harm):
    shop.refresh()
    [part] = shop.parts("large")
    harm(part)
    assert shop.refusal("query", "from large")["code"] == "DAMAGED"
    [damage] = shop.json("verify", exits=1)["damage"]
    assert (damage["path"], damage["tables"]) == (str(part), ["large"])
    assert part.name in shop.run("verify", exits=1).stdout

    assert shop.refresh().computed == {"large"}
    assert shop.rows("from large order by id") == [(2, 15), (3, 25)]


@HARMS
def test_a_harmed_source_lands_again(shop, harm):
    shop.refresh()
    harm(shop.parts("raw.orders")[0])
    shop.models(fresh="select sum(amount) as n from raw.orders")
    shop.refresh()
    assert shop.value("from fresh") == 45


@HARMS
def test_undoing_an_edit_does_not_reuse_a_harmed_version(shop, harm):
    shop.refresh()
    [part] = shop.parts("total")
    shop.refresh("--var", "floor=20")
    harm(part)
    assert shop.refresh().computed == {"total"}
    assert shop.value("from total") == 40


@HARMS
def test_a_harmed_pinned_table_is_never_replaced_by_newer_rows(shop, harm):
    shop.refresh()
    shop.run("pin", "live", "large")
    harm(shop.parts("large")[0])
    shop.models(total="select count(*) as n from large")
    assert shop.refresh(exits=1)["error"]["code"] in ("DAMAGED", "VERSION_GONE")


def test_damaged_caches_cost_only_time(shop):
    shop.refresh()
    caches = list((shop.root / ".headrace").rglob("*.cache"))
    assert caches
    for cache in caches:
        flip_a_byte(cache)
    assert shop.refresh()["unchanged"] is True


def test_verify_finds_a_damaged_record(shop):
    shop.refresh()
    with closing(sqlite3.connect(shop.root / ".headrace/catalog.db")) as catalog, catalog:
        catalog.execute("update objects set body = x'00'")
    assert shop.json("verify", exits=1)["damage"][0]["path"].endswith("catalog.db")
    assert shop.refusal("query", "from total")["code"] == "DAMAGED"


def test_a_catalog_that_is_no_database_is_refused_and_left_alone(shop):
    shop.refresh()
    files = shop.stored_files()
    for path in (shop.root / ".headrace").glob("catalog.db*"):
        path.write_bytes(b"not a database" * 1000)
    for command in ("refresh", "gc", "runs"):
        assert shop.refusal(command)["code"] == "DAMAGED"
    assert shop.stored_files() == files
