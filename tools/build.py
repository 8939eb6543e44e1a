"""Configures and builds with CMake."""

from collections.abc import Sequence

from tools.cache import exclusive
from tools.paths import BUILD
from tools.process import run
from tools.toolchain import PREFIX

PRESET_FOLDERS = {"release": BUILD, "quick": BUILD / "quick", "sanitize": BUILD / "sanitize"}


def configure(preset: str = "release") -> None:
    """Configures from scratch, unless this preset is already configured for this toolchain."""
    folder = PRESET_FOLDERS[preset]
    stamp = folder / ".toolchain"
    if (folder / "build.ninja").exists() and stamp.exists() and stamp.read_text() == str(PREFIX):
        return
    run("cmake", "--preset", preset, "--fresh")
    stamp.write_text(str(PREFIX))


def build(targets: Sequence[str], preset: str = "release") -> None:
    """One build uses every core, so builds from several checkouts take turns."""
    with exclusive("build"):
        configure(preset)
        run("cmake", "--build", PRESET_FOLDERS[preset], "--target", *targets)
