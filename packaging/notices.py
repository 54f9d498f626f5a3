"""The licences of everything that the frozen app holds."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata, resources
from pathlib import Path

from packaging.requirements import Requirement

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_COMMON_LICENCE = re.compile(r"common-licenses/([\w.-]*\w)")
_QT = """Qt and Qt for Python are used under the GNU Lesser General Public License, version 3, whose
text follows. They are separate shared libraries in this folder, which you may replace. Their source
is at https://download.qt.io/official_releases/."""


def _needed_by(name: str, found: dict[str, metadata.Distribution], extras=()) -> None:
    distribution = metadata.distribution(name)
    if distribution.name in found and not extras:
        return
    found[distribution.name] = distribution
    for needed in map(Requirement, distribution.requires or ()):
        if not needed.marker or any(needed.marker.evaluate({"extra": e}) for e in ("", *extras)):
            _needed_by(needed.name, found, needed.extras)


def _system_packages(libraries: list[str]) -> dict[str, list[str]]:
    """The copyright file of each Debian package that a bundled library came from."""
    if not shutil.which("dpkg-query"):
        return {}
    # A package may list a file under /lib that is found under /usr/lib.
    patterns = [
        f"*/{Path(each).name}" for each in libraries if each.startswith(("/lib", "/usr/lib"))
    ]
    owners = subprocess.run(["dpkg-query", "-S", *patterns], capture_output=True, text=True).stdout
    files = {
        name: Path("/usr/share/doc", name, "copyright")
        for name in sorted({line.partition(":")[0] for line in owners.splitlines()})
    }
    texts = {name: [file.read_text("utf-8")] for name, file in files.items() if file.exists()}
    common = {name for (text,) in texts.values() for name in _COMMON_LICENCE.findall(text)}
    shared = [Path("/usr/share/common-licenses", name) for name in sorted(common)]
    return texts | {file.name: [file.read_text("utf-8")] for file in shared if file.is_file()}


def third_party_notices(libraries: list[str]) -> str:
    found: dict[str, metadata.Distribution] = {}
    _needed_by("cachewright", found)
    fonts = resources.files("cachewright.resources") / "fonts"
    here = Path(__file__).parent
    sections = {
        "Qt": [_QT, *(file.read_text("utf-8") for file in sorted(here.glob("licences/*")))],
        "Inter and JetBrains Mono": [(fonts / "LICENSE.txt").read_text("utf-8")],
        f"Python {sys.version.split()[0]}": [
            file.read_text("utf-8")
            for folder in (sysconfig.get_path("stdlib"), sys.base_prefix)
            for file in Path(folder).glob("LICENSE.txt")
        ],
    }
    for name, distribution in sorted(found.items(), key=lambda item: item[0].lower()):
        about = distribution.metadata
        sections[f"{name} {distribution.version}"] = [
            about.get("License-Expression") or about.get("License") or "",
            *(
                file.read_binary().decode(errors="replace")
                for file in distribution.files or ()
                if _LICENCE_FILE.match(file.name) and file.suffix not in (".py", ".pyc")
            ),
        ]
    sections |= _system_packages(libraries)
    return "\n\n".join(
        f"{'=' * 80}\n{title}\n{'=' * 80}\n\n" + "\n\n".join(texts)
        for title, texts in sections.items()
    )
