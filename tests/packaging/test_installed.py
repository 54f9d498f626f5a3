"""The commands, installed outside the checkout. No package index is asked."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from PIL import Image

from tests.replies import Answer
from tests.servers import Server

ROOT = Path(__file__).parents[2]
OFFLINE = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_commands_work_when_installed(tmp_path, origin):
    source = tmp_path / "source"
    for name in ("app", "widgets", "resources"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if origin == "wheel":
        run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", tmp_path, ".", cwd=source)
        (package,) = tmp_path.glob("*.whl")
    else:
        if not shutil.which("git"):
            pytest.skip("git is not installed")
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
            run(*git, *step, cwd=source)
        package = f"git+{source.as_uri()}"

    # It borrows our dependencies. A path in a .pth file does not bring the editable install along.
    venv.create(home := tmp_path / "env")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python, program = (Path(paths["scripts"], name) for name in ("python", "cachewright"))
    run(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", package, cwd=tmp_path)
    shutil.rmtree(source)
    where = run(python, "-c", "import cachewright.app as a; print(a.__file__)", cwd=tmp_path)
    assert where.startswith(os.fspath(home))

    assert "claude-sonnet-5-5" in run(program, "models", cwd=tmp_path)
    run(program, "example:support-bot", "--screenshot", "window.png", cwd=tmp_path)
    with Image.open(tmp_path / "window.png") as picture:
        assert (0x12, 0x98, 0x8B) in {color for _, color in picture.convert("RGB").getcolors(2**24)}
    with Server(script=[Answer(), Answer(read=900)]) as server:
        options = ["--model", "claude-sonnet-5-5", "--base-url", server.url, "--calls", "2"]
        lines = run(program, "send", "example:support-bot", *options, "--yes", "--json", cwd=home)
    assert json.loads(lines.splitlines()[1])["reported"]["cache_read"] == 900
