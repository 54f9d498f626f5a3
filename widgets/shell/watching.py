"""Noticing that files have changed, and keeping linked blocks current."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer

from cachewright.app.layout.document import Layout
from cachewright.app.layout.links import linked_path, may_follow, refresh_links
from cachewright.widgets.session import Session

_SETTLE_MS = 150


def stamp(path: Path | None) -> tuple[int, int] | None:
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if status else None


class FileWatch(QObject):
    """Folders are watched too, since editors and git replace a file instead of writing to it."""

    def __init__(self, parent: QObject, on_change: Callable[[], None]) -> None:
        super().__init__(parent)
        self._on_change = on_change
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self._watcher = QFileSystemWatcher(self)
        settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        settle.timeout.connect(self._look)
        self._watcher.fileChanged.connect(lambda: settle.start())
        self._watcher.directoryChanged.connect(lambda: settle.start())

    def follow(self, paths: Iterable[Path]) -> None:
        self._stamps = {path: stamp(path) for path in paths}
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)
        if wanted := {str(p) for path in self._stamps for p in (path, path.parent) if stamp(p)}:
            self._watcher.addPaths(list(wanted))

    def _look(self) -> None:
        before = self._stamps
        self.follow(before)
        if self._stamps != before:
            self._on_change()


class LinkFollower(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._links: object = None
        self._watch = FileWatch(self, self._read)
        session.changed.connect(self._notice_links)
        session.document_changed.connect(self._forget)
        session.link_allowed.connect(self._forget)
        session.link_allowed.connect(self._notice_links)

    def _forget(self) -> None:
        self._links = None

    def _notice_links(self) -> None:
        session = self._session
        links = {block.id: block.link for block in session.layout.blocks if block.link}
        if (links, session.folder) == self._links:
            return
        self._links = links, session.folder
        allowed = session.preferences.allowed_links if links else []
        followed = (link for link in links.values() if may_follow(link, session.folder, allowed))
        self._watch.follow(linked_path(link, session.folder) for link in followed)
        if links or session.link_problems:
            self._read()

    def _read(self) -> None:
        session, before = self._session, self._session.layout

        def show(result: tuple[Layout, dict[str, str]]) -> None:
            if session.layout is not before:
                self._read()
                return
            layout, problems = result
            for block_id, problem in problems.items():
                if session.link_problems.get(block_id) != problem:
                    session.warn(problem)
            session.link_problems = problems
            session.apply("Follow linked file", layout)
            session.links_changed.emit()

        allowed = session.preferences.allowed_links
        session.jobs.run("links", refresh_links, before, session.folder, allowed, on_result=show)
