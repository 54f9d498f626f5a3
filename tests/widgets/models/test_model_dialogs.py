import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QTreeWidget

from cachewright.app.catalog.own import OwnModel, Prices, change_own, own_path, read_own
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.tokens.vocabularies import gemma_path
from cachewright.widgets.launch import settle
from cachewright.widgets.models.own_list import edit_own_models
from cachewright.widgets.models.picker import pick_targets
from cachewright.widgets.models.target_dialog import edit_target
from cachewright.widgets.models.vocabulary import offer_gemini_vocabulary
from tests.app.tokens.hub import hub
from tests.app.tokens.texts import gemma_file
from tests.widgets.driving import click, find, on_dialog, pick_file, shown_text


def drive(shell, opener, step, *arguments):
    """Open a dialog, and run the step once it has loaded."""

    def run(dialog):
        settle(shell)
        step(dialog)
        settle(shell)
        assert not dialog.isVisible(), shown_text(dialog)

    on_dialog(run)
    return opener(shell, shell.session, *arguments)


def fill(dialog, **fields):
    for name, text in fields.items():
        field = find(dialog, QLineEdit, name.replace("_", " "))
        field.selectAll()
        QTest.keyClicks(field, text)


def select(shell, dialog, name, text):
    box = find(dialog, QComboBox, name)
    assert box.findText(text) >= 0
    box.setCurrentText(text)
    settle(shell)


def options(dialog, name):
    box = find(dialog, QComboBox, name)
    return [box.itemText(index) for index in range(box.count())]


def rows(dialog):
    table = find(dialog, QTreeWidget)
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [[i.text(c) for c in range(table.columnCount())] for i in items if not i.isHidden()]


def test_ticks_outlast_the_search(shell):
    def step(dialog):
        assert rows(dialog)[0][:4] == ["Claude Opus 5.6", "512 assumed", "5m, 1h", "$4.00"]
        for search in ("opus 4.5", "gpt-6-sol"):
            fill(dialog, Search_models=search)
            assert 0 < len(rows(dialog)) < 4
            QTest.keyClick(find(dialog, QTreeWidget), Qt.Key.Key_Space)
        assert "Cache rules: developers.openai.com" in shown_text(dialog)
        click(dialog, "Add 2 models")

    assert drive(shell, pick_targets, step) == [Target("claude-opus-4-5"), Target("gpt-6-sol")]


def test_the_keyboard_alone_picks_a_model(shell):
    def step(dialog):
        fill(dialog, Search_models="haiku")
        for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
            QTest.keyClick(find(dialog, QLineEdit), key)

    assert drive(shell, pick_targets, step) == [Target("claude-haiku-4-5")]


def test_sorting_is_by_figure_and_an_unlisted_id_can_be_added(shell):
    def step(dialog):
        click(dialog, "Google")
        find(dialog, QTreeWidget).sortByColumn(7, Qt.SortOrder.AscendingOrder)
        prices = [float(row[7][1:]) for row in rows(dialog) if row[7] != "unknown"]
        assert prices == sorted(prices) and 10 < len(prices) < 30
        fill(dialog, Search_models="claude-opus-9")
        click(dialog, "Add as typed")

    assert drive(shell, pick_targets, step) == [Target("claude-opus-9")]


def test_an_own_model_with_own_prices(shell):
    refreshed = []
    shell.session.changed.connect(refreshed.append)

    def describe(form):
        click(form, "Save")
        assert "needs an id" in shown_text(form)
        fill(form, Model_id="prod", Name="<b>Prod</b>", Cache_minimum="2,048")
        select(shell, form, "Behaves like", "gpt-6-sol")
        click(form, "Save")

    def price(form):
        fill(form, Input="cheap")
        click(form, "Save")
        assert "Input is a price" in shown_text(form)
        fill(form, Input="$1")
        click(form, "Save")

    def step(dialog):
        on_dialog(describe)
        click(dialog, "Add your own model…")
        on_dialog(price)
        click(dialog, "Set your prices…")
        assert rows(dialog)[0][:5] == ["<b>Prod</b>", "2,048", "30m, 12h", "$1.00", "$0.10"]
        click(dialog, "Add 1 model")

    assert drive(shell, pick_targets, step) == [Target("prod")]
    assert read_own().prices[0].prices == Prices(input=1)
    assert len(refreshed) == 2


def test_an_endpoint_is_added_and_a_model_removed(shell):
    change_own(None, OwnModel("old"))

    def describe(form):
        fill(form, Name="Lab", Base_URL="http://127.0.0.1:1/v1", Key_variable="sk-secret")
        click(form, "Save")
        assert "not the key itself" in shown_text(form)
        fill(form, Key_variable="LAB_KEY")
        click(form, "Save")

    def step(dialog):
        on_dialog(describe)
        click(dialog, "Add endpoint…")
        table = find(dialog, QTreeWidget)
        table.setCurrentItem(table.topLevelItem(0))
        on_dialog("Remove")
        click(dialog, "Remove")
        settle(shell)
        assert rows(dialog) == [["Endpoint", "Lab", "http://127.0.0.1:1/v1"]]
        click(dialog, "Done")

    drive(shell, edit_own_models, step)
    assert (read_own().models, read_own().endpoints[0].key_variables) == ((), ("LAB_KEY",))


def test_a_damaged_models_file_is_explained(shell):
    own_path().write_text("version: 9")

    def step(dialog):
        assert "newer Cachewright" in shown_text(dialog)
        click(dialog, "Cancel")

    assert drive(shell, pick_targets, step) == []


def test_a_target_offers_only_what_applies(shell):
    def step(dialog):
        assert "Vertex" not in options(dialog, "Endpoint")
        assert "lifetime" not in shown_text(dialog)
        select(shell, dialog, "Caching", "Automatic, plus your breakpoints")
        select(shell, dialog, "Automatic lifetime", "12 hours")
        click(dialog, "Keep warm with cheap calls between real ones")
        click(dialog, "Save")

    assert drive(shell, edit_target, step, Target("gpt-6-sol")) == Target(
        "gpt-6-sol", mode=CacheMode.AUTOMATIC, lifetime=Lifetime.LONG, keep_warm=True
    )


def test_a_choice_that_rules_out_another_says_so(shell):
    def step(dialog):
        assert find(dialog, QSpinBox, "Cache object life").value() == 10
        select(shell, dialog, "API", "Interactions")
        assert "no explicit caching" in shown_text(dialog)
        assert len(options(dialog, "Caching")) == 2
        fill(dialog, Base_URL="nowhere")
        click(dialog, "Save")
        settle(shell)
        assert "starts with http" in shown_text(dialog)
        fill(dialog, Base_URL="http://127.0.0.1:1")
        click(dialog, "Save")

    before = Target("gemini-3.8-flash", mode=CacheMode.EXPLICIT, cache_seconds=600)
    after = drive(shell, edit_target, step, before)
    assert (after.api, after.mode, after.base_url) == (Api.INTERACTIONS, None, "http://127.0.0.1:1")


@pytest.mark.parametrize(
    "fields", [{"mode": CacheMode.EXPLICIT, "cache_seconds": 90}, {"prewarm": True}]
)
def test_saving_an_untouched_target_changes_nothing(shell, fields):
    target = Target("gemini-3.8-flash", **fields)
    assert drive(shell, edit_target, lambda dialog: click(dialog, "Save"), target) == target


def test_the_vocabulary_is_fetched_only_on_a_click(shell, monkeypatch):
    def step(dialog):
        assert not asked
        click(dialog, "Download")
        settle(shell)
        assert "The download failed" in shown_text(dialog)
        click(dialog, "Cancel")

    with hub(monkeypatch, status=503) as asked:
        drive(shell, offer_gemini_vocabulary, step)
    assert len(asked) == 1


def test_a_chosen_vocabulary_is_installed_and_removed(shell):
    path = gemma_file()

    def step(dialog):
        on_dialog(pick_file(path))
        click(dialog, "Choose a file…")

    drive(shell, offer_gemini_vocabulary, step)
    assert gemma_path().stat().st_size == path.stat().st_size
    drive(shell, offer_gemini_vocabulary, lambda dialog: click(dialog, "Remove"))
    assert not gemma_path().exists()
