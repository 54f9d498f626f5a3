"""The story of the savings, a step at a time, scaled to the screen."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import (
    QContextMenuEvent,
    QHideEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QTransform,
)
from PySide6.QtWidgets import QMenu, QWidget

from cachewright.app.analysis.savings import Outlook, Story, savings_story
from cachewright.app.analysis.savings_proof import Proof
from cachewright.app.layout.document import Layout
from cachewright.widgets.actions import menu_text
from cachewright.widgets.parts.basics import button
from cachewright.widgets.parts.pictures import add_picture_actions
from cachewright.widgets.present import slides
from cachewright.widgets.present.controls import LiveRun, WhatIf, scaled_style
from cachewright.widgets.present.slides import HEIGHT, LEFT, STEPS, WIDE, WIDTH, Scene
from cachewright.widgets.report.canvas import Canvas, ink
from cachewright.widgets.report.dialog import save_report
from cachewright.widgets.session import Session

Key = Qt.Key
_ONWARD = (Key.Key_Right, Key.Key_Down, Key.Key_PageDown, Key.Key_Space, Key.Key_Return)
_BACK = (Key.Key_Left, Key.Key_Up, Key.Key_PageUp, Key.Key_Backspace)
_WORKING = "Working out the savings…", ""


class Stage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.step = 0
        self.scene: Scene | None = None
        self._message = _WORKING
        self._told: tuple[Layout, str | None] | None = None  # what the scene is of
        self._target_id: str | None = None
        self._live_proof: Proof | None = None
        self.animation = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self.animation.valueChanged.connect(self._animate)
        self._what_if, self._live = WhatIf(self, session), LiveRun(self, session)
        self._what_if.answered.connect(self._show_what_if)
        self._live.updated.connect(self._show_live)
        self._live.stopped.connect(self._arrange)
        self._run = button("Run it live…", self._run_or_cancel)
        self._evidence = button("Other evidence", lambda: self._pop_up(self._evidence_menu()))
        back = button("←", lambda: self.go(self.step - 1), "link")
        onward = button("→", lambda: self.go(self.step + 1), "link")
        back.setAccessibleName("Previous step")
        onward.setAccessibleName("Next step")
        options = button("Options", lambda: self._pop_up(self._options_menu()), "link")
        self._places: dict[QWidget, QRectF] = {
            self._what_if.volume: slides.VOLUME_SLIDER,
            self._what_if.hits: slides.HITS_SLIDER,
            self._evidence: QRectF(872, 182, 166, 38),
            self._run: QRectF(1050, 182, 166, 38),
            back: QRectF(988, 674, 36, 34),
            onward: QRectF(1026, 674, 36, 34),
            options: QRectF(1074, 674, 88, 34),
            button("Exit", self._leave, "link"): QRectF(1166, 674, 58, 34),
        }
        for control in self._places:
            control.setParent(self)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        session.changed.connect(self._load)
        session.document_changed.connect(self._start_over)

    def go(self, step: int) -> None:
        if 0 <= step < len(STEPS):
            self.step = step
            self.setFocus()
            self._play()

    def _play(self) -> None:
        self.animation.stop()
        self._arrange()
        if self.scene:
            # A window of fixed size is having its picture taken.
            still = self.window().minimumSize() == self.window().maximumSize()
            length = 0 if still or not self.isVisible() else STEPS[self.step].milliseconds
            self.scene.progress = 0.0 if length else 1.0
            if length:
                self.animation.setDuration(length)
                self.animation.start()

    def _animate(self, progress: float) -> None:
        if self.scene and self.animation.state() is QVariantAnimation.State.Running:
            self.scene.progress = progress
            self.update()

    def _start_over(self) -> None:
        self.step, self._target_id = 0, None

    def _load(self) -> None:
        """Old figures never stand in for those of another layout."""
        if not self.isVisible():
            return
        if (wanted := (self._session.layout, self._target_id)) != self._told:
            self._told, self._live_proof = wanted, None
            self._say(*_WORKING)
        self._session.jobs.run(
            "present",
            savings_story,
            *wanted,
            on_result=self._show_story,
            on_error=partial(self._say, "There is nothing to present yet"),
        )

    def _say(self, headline: str, lead: str) -> None:
        self.scene, self._message = None, (headline, lead)
        self._what_if.forget()
        self._play()

    def _show_story(self, story: Story) -> None:
        earlier, proof = self.scene, self._live_proof or next(iter(story.proofs), None)
        volume, hidden = story.traffic.calls_per_day, self._session.preferences.hide_prompt_text
        self.scene = Scene(story, proof, story.outlook, volume, hidden)
        self._what_if.start_from(story)
        if earlier:
            self._arrange()
        else:
            self._play()

    def _show_what_if(self, outlook: Outlook, calls_per_day: float) -> None:
        if self.scene:
            self.scene.what_if, self.scene.calls_per_day = outlook, calls_per_day
            self.update()

    def _show_live(self, proof: Proof) -> None:
        if self.scene and self._live.story.layout == self.scene.story.layout:
            self.scene.proof = self._live_proof = proof
            self._arrange()

    def _run_or_cancel(self) -> None:
        if self._live.running:
            self._live.cancel()
        elif self.scene:
            self._live.start(self.scene.story)

    def _proofs(self) -> list[Proof]:
        proofs = self.scene.story.proofs if self.scene else ()
        live = self._live_proof
        return [live, *(p for p in proofs if p.run.id != live.run.id)] if live else list(proofs)

    def _evidence_menu(self) -> QMenu:
        menu = QMenu(self)
        for proof in self._proofs():
            words = menu_text(f"{proof.badge} · {proof.model} · {proof.subject}")
            menu.addAction(words, partial(self._choose_proof, proof))
        return menu

    def _choose_proof(self, proof: Proof) -> None:
        if self.scene:
            self.scene.proof = proof
            self._play()

    def _options_menu(self) -> QMenu:
        menu = QMenu(self)
        hide = menu.addAction("Hide prompt text\tH", self._toggle_text)
        hide.setCheckable(True)
        hide.setChecked(self._session.preferences.hide_prompt_text)
        if self.scene:
            models = menu.addMenu("Model")
            for row in self.scene.story.comparison.rows:
                choose = partial(self._choose_model, row.target.id)
                item = models.addAction(menu_text(row.label), choose)
                item.setCheckable(True)
                item.setChecked(row.target.id == self.scene.story.target_id)
            menu.addSeparator()
            add_picture_actions(menu, self, f"step-{self.step + 1}")
            menu.addAction(
                "Save report…", lambda: save_report(self, self._session, self._target_id)
            )
        return menu

    def _pop_up(self, menu: QMenu) -> None:
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        focused = self.focusWidget()
        if focused and focused is not self:  # a button, reached by keyboard
            menu.popup(focused.mapToGlobal(focused.rect().center()))
        else:
            menu.popup(self.cursor().pos())

    def _choose_model(self, target_id: str) -> None:
        self._target_id = target_id
        self._load()

    def _toggle_text(self) -> None:
        hidden = not self._session.preferences.hide_prompt_text
        self._session.remember(hide_prompt_text=hidden)
        self._session.notify(f"Prompt text is {'hidden' if hidden else 'shown'}.")
        if self.scene:
            self.scene.hide_text = hidden
            self.update()

    def _leave(self) -> None:
        self._session.show_page("back")

    def _to_screen(self) -> QTransform:
        scale = min(self.width() / WIDTH, self.height() / HEIGHT)
        corner = QPointF(self.width() - WIDTH * scale, self.height() - HEIGHT * scale) / 2
        return QTransform(scale, 0, 0, scale, corner.x(), corner.y())

    def _arrange(self) -> None:
        proving = bool(self.scene and self.scene.proof) and self.step == slides.PROOF
        self._run.setText("Cancel run" if self._live.running else "Run it live…")
        self._run.setVisible(proving)
        self._evidence.setVisible(proving and len(self._proofs()) > 1 and not self._live.running)
        for slider in (self._what_if.volume, self._what_if.hits):
            slider.setVisible(self.scene is not None and self.step == slides.WHAT_IF)
        self.setAccessibleName(f"Step {self.step + 1} of {len(STEPS)}: {STEPS[self.step].name}")
        self.update()

    def _paint(self, painter: QPainter, scene: Scene | None) -> Canvas:
        painter.fillRect(self.rect(), ink("card"))
        painter.setTransform(self._to_screen(), True)
        canvas, step = Canvas(painter), STEPS[self.step]
        canvas.text(QRectF(LEFT, 34, WIDE, 28), step.name, 19, "accent", bold=True)
        if scene:
            step.paint(canvas, scene)
            about = scene.story.outlook.row.label
            if not (scene.hide_text and scene.story.title_quotes_prompt):
                about = f"{scene.story.title} · {about}"
            canvas.text(QRectF(LEFT + 300, 34, WIDE - 300, 28), about, 17, "muted", right=True)
        else:
            slides.heading(canvas, *self._message)
        return canvas

    def paint_picture(self, painter: QPainter) -> None:
        """The step as it ends, without the controls."""
        self._paint(painter, self.scene and replace(self.scene, progress=1.0))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            canvas = self._paint(painter, self.scene)
            for number in range(len(STEPS)):
                color = "accent" if number <= self.step else "border"
                canvas.fill(QRectF(LEFT + number * 40, 689, 32, 5), color, 2.5)
        if not self.scene or self.scene.progress == 1:
            self.setAccessibleDescription("\n".join(filter(None, canvas.said)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        to_screen = self._to_screen()
        self.setStyleSheet(scaled_style(to_screen.m11()))
        for control, place in self._places.items():
            control.setGeometry(to_screen.mapRect(place).toRect())

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def hideEvent(self, event: QHideEvent) -> None:
        self._play()
        self._session.jobs.cancel("present")
        if self._live_proof and not self._live.running:  # from now on it is a saved run
            self._told = None

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._pop_up(self._options_menu())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in _ONWARD or key in _BACK:
            self.go(self.step + (1 if key in _ONWARD else -1))
        elif key in (Key.Key_Home, Key.Key_End):
            self.go(0 if key == Key.Key_Home else len(STEPS) - 1)
        elif Key.Key_1 <= key <= Key.Key_9:
            self.go(key - Key.Key_1)
        elif key == Key.Key_H:
            self._toggle_text()
        else:
            event.ignore()
