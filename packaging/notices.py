"""The licences of everything that the frozen app holds."""

import re
import sys
import sysconfig
from importlib import metadata, resources
from pathlib import Path

from packaging.requirements import Requirement

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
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


def third_party_notices() -> str:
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
    return "\n\n".join(
        f"{'=' * 80}\n{title}\n{'=' * 80}\n\n" + "\n\n".join(texts)
        for title, texts in sections.items()
    )
