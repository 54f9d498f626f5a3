import io

import pytest
from PIL import Image
from pypdf import PdfWriter

from cachewright.app.catalog.registry import load_catalog
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.media import image_size, image_tokens, pdf_tokens


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_image_sizes(kind):
    Image.new("RGB", (33, 21)).save(file := io.BytesIO(), kind)
    assert image_size(file.getvalue()) == (33, 21)
    assert image_size(file.getvalue()[:5]) is None


@pytest.mark.parametrize(
    ("model_id", "size", "detail", "tokens"),
    [
        ("claude-haiku-4-5", (1000, 1000), None, 36 * 36),
        ("claude-haiku-4-5", (4000, 4000), None, 39 * 39),
        ("claude-haiku-4-5", (100_000, 1), None, 56),
        ("claude-opus-5-5", (3840, 2160), None, 4784),
        ("gpt-4o", (1024, 1024), "high", 765),
        ("gpt-4o", (2048, 4096), None, 1105),
        ("gpt-4o", (4096, 8192), "low", 85),
        ("gpt-4o-mini", (640, 480), None, 14_167),
        ("gpt-4.1-mini", (1800, 2400), None, 2353),
        ("gpt-5.6-sol", (330, 291), "auto", 132),
        ("gpt-5.6-sol", (4000, 4000), "high", 3000),
        ("gemini-2.0-flash", (640, 480), None, 1290),
        ("gemini-2.5-flash", (640, 480), None, 258),
        ("gemini-3.8-flash", (330, 291), None, 1085),
        ("gemini-helium", (500, 500), "MEDIA_RESOLUTION_LOW", 256),
    ],
)
def test_images(model_id, size, detail, tokens):
    assert image_tokens(load_catalog().model(model_id), *size, detail) == tokens


@pytest.mark.parametrize(
    ("model_id", "a_page"),
    [("claude-opus-5-5", 1571), ("gemini-3.8-flash", 520), ("gemini-2.5-flash-lite", 258)],
)
def test_pdfs_cost_by_the_page_and_a_broken_one_is_unknown(model_id, a_page):
    writer, model = PdfWriter(), load_catalog().model(model_id)
    for _ in range(3):
        writer.add_blank_page(612, 792)
    writer.write(file := io.BytesIO())
    assert pdf_tokens(model, file.getvalue(), Counter()) == 3 * a_page
    assert pdf_tokens(model, file.getvalue()[:40], Counter()) is None
