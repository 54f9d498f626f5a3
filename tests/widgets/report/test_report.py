import csv
import json
import os
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from pypdf import PdfReader

from cachewright.app.analysis.savings_report import Report
from cachewright.app.analysis.savings_tables import appendix
from cachewright.app.core.errors import UserError
from cachewright.app.core.target import Target
from cachewright.app.layout.file import write_layout
from cachewright.app.main import main
from cachewright.widgets.report.writer import write_report
from tests.app.analysis.stories import MARKUP, SECRET, crowded, fixed, wasteful
from tests.replies import Answer, refusal
from tests.servers import Server

pytestmark = pytest.mark.usefixtures("qapp")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name.endswith(("src", "href"))]

    def handle_data(self, data):
        self.text += data


def pdf_pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def text_of(path):
    return " ".join(pdf_pages(path)) if path.suffix == ".pdf" else path.read_text("utf-8")


def marked_up():
    layout = fixed()
    blocks = tuple(replace(block, name=MARKUP, text=block.text + MARKUP) for block in layout.blocks)
    targets = (replace(layout.targets[0], name=MARKUP),)
    return replace(layout, title=MARKUP, blocks=blocks, targets=targets)


def test_markup_stays_text_in_the_html_which_fetches_nothing(tmp_path):
    write_report(Report(marked_up(), prompt_text=True), path := tmp_path / "r.html")
    page = Page(path)
    assert not page.tags & {"script", "b", "a", "img", "image", "iframe", "object"}
    assert f"Moves “{MARKUP}”" in page.text and "svg" in page.tags
    assert page.addresses == ["data:,"]
    source = path.read_text("utf-8")
    assert all(rest.startswith(("data:", "#")) for rest in source.split("url(")[1:])
    assert "@import" not in source and "default-src 'none'" in source


def test_markup_stays_text_in_the_pdf(tmp_path):
    write_report(Report(marked_up()), path := tmp_path / "r.pdf")
    first, second, *_ = pdf_pages(path)
    assert "<b>R&D</b>" in first and "<b>R&D</b>" in second
    assert not any(page.annotations for page in PdfReader(path).pages)


def test_a_name_is_never_a_formula_and_an_unknown_cost_is_never_zero(tmp_path):
    targets = Target("gpt-4.1", name="=1+1"), Target("mystery", name="@SUM(A1)")
    write_report(Report(replace(fixed(), targets=targets), "=A1"), path := tmp_path / "r.csv")
    priced, unpriced = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (priced["title"], priced["target"], unpriced["target"]) == ("'=A1", "'=1+1", "'@SUM(A1)")
    assert unpriced["monthly_cost_after"] == "" and "No price" in unpriced["note"]


@pytest.mark.parametrize("form", ["html", "pdf"])
def test_prompt_text_is_left_out_unless_asked_for(tmp_path, form):
    for asked in (False, True):
        write_report(Report(wasteful(), prompt_text=asked), path := tmp_path / f"r.{form}")
        assert (SECRET in text_of(path)) is asked


@pytest.mark.parametrize("layout", [fixed, lambda: crowded(60)], ids=["usual", "crowded"])
def test_the_first_page_stands_alone_and_the_appendix_is_whole(tmp_path, layout):
    story = write_report(Report(layout()), path := tmp_path / "r.pdf")
    first, *rest = pdf_pages(path)
    assert all(words in first for words in ("a year", "ranges from", "Today", "What this rests on"))
    assert rest[0].startswith("Appendix")
    printed = "".join("".join(rest).split())
    for name, tables in appendix(story).items():
        for words in (
            name,
            *(each for table in tables for each in (table.title, *table.notes[:1])),
        ):
            assert "".join(words.split())[:30] in printed


def test_measured_calls_are_reported_without_what_the_provider_said(tmp_path):
    write_layout(fixed(), source := tmp_path / "a.cachewright.yaml")
    script = [Answer(text=SECRET), Answer(read=900, text=SECRET), refusal(400, SECRET)]
    with Server(script) as server, pytest.raises(SystemExit):
        url, model = server.base_url("messages"), fixed().targets[0].model
        main(["send", str(source), "-m", model, "--base-url", url, "--calls", "3", "--yes"])
    assert len(server.calls) == 3
    write_report(Report(fixed()), path := tmp_path / "r.html")
    text = Page(path).text
    assert "Saved run of" in text and "First token" in text and SECRET not in text


def test_a_bare_request_is_optimized_and_its_words_are_not_the_title(tmp_path, capsys):
    body = {"model": "claude-sonnet-4-6", "system": f"{SECRET} rules. " * 900, "max_tokens": 9}
    body["messages"] = [{"role": "user", "content": "Hello"}]
    (source := tmp_path / "request.json").write_text(json.dumps(body))
    with pytest.raises(SystemExit):
        main(["report", str(source), "-o", str(tmp_path / "r.html")])
    assert "The change saves" in capsys.readouterr().out
    assert SECRET not in Page(tmp_path / "r.html").text.lower()


def test_an_unknown_form_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"\.html, \.pdf or \.csv"):
        write_report(Report(fixed()), tmp_path / "r.docx")


def test_the_command_needs_no_display(tmp_path):
    write_layout(fixed(), source := tmp_path / "a.cachewright.yaml")
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    command = "-m", "cachewright.app", "report", source, "-o", tmp_path / "r.pdf", "--title", "Q3"
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    subprocess.run([sys.executable, *command], env=environment, check=True, capture_output=True)
    assert PdfReader(tmp_path / "r.pdf").metadata.title == "Q3"
