"""Build the self-contained app into dist/. Needs only Python and pip: python packaging/build.py"""

import os
import shutil
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build" / "app"


def main() -> None:
    # Its own environment, so that the app holds no test tool and no module that was since removed.
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)
    venv.create(WORK / "env", with_pip=True, clear=True)
    python = WORK / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    for arguments in (
        ["pip", "install", "--quiet", f"{ROOT}[freeze]"],
        ["PyInstaller", "--noconfirm", "--log-level", "WARN", "--distpath", ROOT / "dist",
         "--workpath", WORK / "freeze", ROOT / "packaging" / "cachewright.spec"],
    ):  # fmt: skip
        subprocess.run([python, "-m", *arguments], check=True, cwd=WORK)


if __name__ == "__main__":
    main()
