"""Each way of installing runs the demo away from the checkout. These tests download packages."""

import os
import re
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.support.demo import fetch, running_demo

ROOT = Path(__file__).parents[1]


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def check_the_demo(python, folder):
    folder.mkdir()
    with running_demo(folder, python) as printed:
        line = re.search(r"^    (.+)", printed, re.M)[1]
        assert str(python.parent) in line
        subprocess.run(line, shell=True, check=True, cwd=folder, capture_output=True)
        token = re.search(r"has the token (\w+)", printed)[1]
        assert fetch(printed, "/api/v1/runs", token).json()[0]["finished"]
        start = fetch(printed, "/start", token).text
        for path in re.findall(
            r"(/[\w/.-]+\.(?:css|js|whl|py))\b", re.sub(r"http://[^/]+", "", start)
        ):
            assert fetch(printed, path, token).status_code == 200, path


@pytest.mark.timeout(600)
def test_a_wheel_made_from_the_sdist_and_an_install_from_git_run_the_demo(tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    scripts = sysconfig.get_path("scripts", "venv", {"base": tmp_path / "venv"})
    python = Path(scripts, "python.exe" if os.name == "nt" else "python")
    install = sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"

    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", ROOT)
    run(*install, *(tmp_path / "dist").glob("*.whl"))
    check_the_demo(python, tmp_path / "wheel")

    if not (ROOT / ".git").exists():
        pytest.skip("the wheel works; this is no git checkout to install from")
    run(*install, "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    check_the_demo(python, tmp_path / "git")


def test_the_images_pins_meet_every_requirement():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "deploy/requirements.txt").read_text(), re.M))
    for text in project["dependencies"] + project["optional-dependencies"]["postgres"]:
        wanted = Requirement(text)
        assert wanted.specifier.contains(pins[wanted.name]), text
