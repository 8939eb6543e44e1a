"""The job in the manual, run as it is written there."""

import re
import subprocess

from tests.stories.project import PROGRAM
from tools.paths import ROOT


def without_what_varies(text):
    return re.sub(r"\d{8}-\d{6}-\w{8}|[\d.]+ m?s\b", "…", text)


def test_the_job_writes_the_summary_that_the_manual_shows_and_publishes_nothing(shop):
    page = (ROOT / "docs" / "pull-requests.md").read_text()
    script, summary = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    live = shop.refresh()["run"]
    shop.configure(vars={"floor": 20})
    variables = shop.env | {"PR": "7", "PATH": f"{PROGRAM.parent}:{shop.env['PATH']}"}
    subprocess.run(["sh", "-c", script], cwd=shop.root, env=variables, check=True)
    written = (shop.root / "summary.md").read_text()
    assert without_what_varies(written).startswith(without_what_varies(summary))
    status = shop.json("status")
    assert (status["live"], status["newest_release"]) == (live, "1.0")
