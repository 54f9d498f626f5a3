"""How one target is reached and how it caches. Only the settings that apply are shown."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from cachewright.app.analysis.models import TargetChoices, target_choices
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.catalog.routing import API_NAMES
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.core.wording import duration
from cachewright.app.layout.edits import update_target
from cachewright.widgets.models.forms import FormDialog, offer, text_in, tick_box
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.session import Session

_LONGEST_MINUTES = 365 * 24 * 60


def edit_target(parent: QWidget, session: Session, target: Target) -> Target | None:
    dialog = TargetDialog(parent, session, target)
    return dialog.target if run_dialog(dialog) else None


def change_target(parent: QWidget, session: Session, target: Target) -> None:
    if edited := edit_target(parent, session, target):
        session.edit("Edit target", update_target, target.id, edited)


class TargetDialog(FormDialog):
    """A field that the user leaves alone stays as it was, so a default remains a default."""

    def __init__(self, parent: QWidget, session: Session, target: Target) -> None:
        super().__init__(parent, session, "Target settings", target.model)
        self.target = target
        self._name = self.add_line("Name", target.name, "Optional, to tell two of a model apart")
        self._endpoint = self.add_choice("Endpoint")
        self._url = self.add_line("Base URL", target.base_url)
        self._api = self.add_choice("API")
        self._mode = self.add_choice("Caching")
        self._lifetime = self.add_choice("Automatic lifetime")
        self._life = QSpinBox(maximum=_LONGEST_MINUTES, suffix=" minutes")
        self._life.setSpecialValueText("As its breakpoint says")
        self._life.setValue(-(-(target.cache_seconds or 0) // 60))
        self.add("Cache object life", self._life)
        self._keep_warm = tick_box("Keep warm with cheap calls between real ones", target.keep_warm)
        self._prewarm = tick_box("Pre-warm with one call ahead of each burst", target.prewarm)
        self.form.addRow("", self._keep_warm)
        self.form.addRow("", self._prewarm)
        for field in (self._lifetime, self._life, self._keep_warm, self._prewarm):
            self.form.setRowVisible(field, False)
        self._connect()
        self._change()

    def save(self) -> None:
        self.target = replace(self.target, name=text_in(self._name), base_url=text_in(self._url))
        self.run(target_choices, self.target, then=self._accept_if_sound)

    def _connect(self) -> None:
        def on_choice(box: QComboBox, name: str, kind: Callable[[str], object]) -> None:
            box.currentIndexChanged.connect(lambda: self._change(**{name: kind(box.currentData())}))

        on_choice(self._endpoint, "endpoint", str)
        on_choice(self._api, "api", Api)
        on_choice(self._mode, "mode", CacheMode)
        on_choice(self._lifetime, "lifetime", Lifetime)
        self._url.editingFinished.connect(lambda: self._change(base_url=text_in(self._url)))
        self._life.valueChanged.connect(
            lambda minutes: self._change(cache_seconds=minutes * 60 or None)
        )
        self._keep_warm.toggled.connect(lambda on: self._change(keep_warm=on))
        self._prewarm.toggled.connect(lambda on: self._change(prewarm=on))

    def _change(self, **fields: Any) -> None:
        changed = replace(self.target, **fields)
        if not fields or changed != self.target:
            self.target = changed
            self.run(target_choices, changed, then=self._show)

    def _accept_if_sound(self, choices: TargetChoices) -> None:
        self._show(choices)
        if not choices.problem:
            applies = self.form.isRowVisible
            self.target = replace(
                self.target,
                keep_warm=applies(self._keep_warm) and self.target.keep_warm,
                prewarm=applies(self._prewarm) and self.target.prewarm,
            )
            self.accept()

    def _show(self, choices: TargetChoices) -> None:
        route = choices.route
        model = route.model
        # What the last change ruled out goes back to its default, as the fields now show.
        self.target = replace(
            self.target,
            endpoint=route.target.endpoint,
            api=route.target.api,
            mode=route.target.mode,
        )
        self.show_problem(choices.problem)
        self.heading.setText(model.name)
        names = dict.fromkeys([*(endpoint.name for endpoint in choices.endpoints), route.endpoint])
        offer(self._endpoint, ((name, name) for name in names), route.endpoint)
        usual_url = next((e.base_url for e in choices.endpoints if e.name == route.endpoint), None)
        needed = route.platform in ("azure", "self_hosted")
        self._url.setPlaceholderText(
            usual_url or ("Needed for test calls" if needed else "The provider's own")
        )
        offer(self._api, ((API_NAMES[api], api) for api in route.apis), route.api)
        offer(self._mode, ((_mode_name(mode, route), mode) for mode in route.modes), route.mode)
        lives = zip(Lifetime, (model.short_seconds, model.long_seconds), strict=True)
        offer(self._lifetime, ((duration(s), life) for life, s in lives if s), self.target.lifetime)
        marked = route.mechanism.takes_markers and route.mode is not CacheMode.OFF
        automatic = marked and route.mode is CacheMode.AUTOMATIC
        self.form.setRowVisible(self._api, len(route.apis) > 1)
        self.form.setRowVisible(self._lifetime, automatic and self._lifetime.count() > 1)
        self.form.setRowVisible(self._keep_warm, marked)
        by_object = route.mechanism is Mechanism.GEMINI_EXPLICIT
        self.form.setRowVisible(self._life, by_object)
        self.form.setRowVisible(self._prewarm, route.mode is not CacheMode.OFF and not by_object)


def _mode_name(mode: CacheMode, route: Route) -> str:
    marked = route.mechanism.takes_markers
    if mode is CacheMode.OFF:
        return "Off" if marked else "Off, where the provider allows"
    if mode is CacheMode.AUTOMATIC:
        return "Automatic, plus your breakpoints" if marked else "Automatic"
    return "At your breakpoints only" if marked else "A cache object, up to your breakpoint"
