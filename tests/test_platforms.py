"""The requirements resolve to wheels wherever docs/installing.md says so. uv asks the package index."""

import os
import subprocess
import sys

import pytest
from packaging.version import Version

from benchmarks.browser import ROOT

pytestmark = pytest.mark.soak

PLATFORMS = {  # uv's name, and the version of macOS
    "Linux": ("x86_64-manylinux_2_28", ""),
    "Linux on ARM": ("aarch64-manylinux_2_28", ""),
    "Windows": ("x86_64-pc-windows-msvc", ""),
    "macOS 13": ("aarch64-apple-darwin", "13.0"),
    "macOS 14": ("aarch64-apple-darwin", "14.0"),
}


def resolved(file, python, platform, macos):
    """Each package's version."""
    command = [sys.executable, "-m", "uv", "pip", "compile", file, "--quiet", "--only-binary=:all:"]
    command += ["--no-binary=slgat-lab", f"--python-version={python}", f"--python-platform={platform}"]
    environment = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {})
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return dict(line.split("==") for line in done.stdout.splitlines() if "==" in line and line[0] != " ")


@pytest.mark.parametrize("file", ["pyproject.toml", "requirements.txt"])
@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14", "3.15"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_package_has_a_wheel(file, python, platform):
    if (platform, python) == ("macOS 13", "3.15"):
        pytest.skip("No torch was built for both")
    versions = resolved(file, python, *PLATFORMS[platform])
    assert not Version(versions["numba"]).is_prerelease and "torch" in versions
