"""Runs other programs, and stops ./dev when one fails."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from tools.paths import ROOT


def run(*command: str | Path, env: Mapping[str, str] | None = None, exits: int = 0) -> None:
    """Runs `command` at the root of the checkout, and expects that exit code."""
    code = subprocess.run(command, cwd=ROOT, env=env, check=False).returncode
    if code != exits:
        sys.exit(f"dev: exit code {code} from {shlex.join(map(str, command))}")


def output(*command: str | Path) -> str:
    """Returns what `command` prints when run at the root of the checkout."""
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def pip_install(python: str | Path, *arguments: str | Path) -> None:
    env = {**os.environ, "PIP_ROOT_USER_ACTION": "ignore", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    run(python, "-m", "pip", "install", "-q", "--no-warn-script-location", *arguments, env=env)
