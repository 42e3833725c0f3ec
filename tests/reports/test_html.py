import re
from base64 import b64decode
from io import BytesIO

import pytest
from fontTools.ttLib import TTFont
from playwright.sync_api import expect

from tests.reports.examples import MARKUP, SCRIPTS, whole_report


@pytest.fixture
def page(browser, drawn):
    page = browser.new_page()
    page.goto((drawn / "report.html").as_uri())
    yield page
    page.close()


def test_the_page_needs_no_other_file(page):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.reload()
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert complaints == []
    loaded = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth > 0)")
    assert loaded == [True] * len(whole_report().figures)


def test_the_page_carries_a_font_for_its_chinese_and_japanese(page):
    assert page.evaluate("document.fonts.load('1em \"Report CJK\"', '天').then(faces => faces.length)") == 1
    font = TTFont(BytesIO(b64decode(re.search(r"font/woff;base64,([^)]+)", page.content())[1])))
    assert set(map(chr, font.getBestCmap())) >= set(SCRIPTS[0] + SCRIPTS[1])


def test_markup_stays_text(page):
    assert page.title() == page.inner_text("h1") == f"Report {MARKUP}"
    assert page.locator("#table-2 td.prose").all_inner_texts()[:12:2] == [MARKUP, *SCRIPTS]
    assert page.locator("b, script").count() == 0
    assert page.get_attribute("#figure-8 img", "alt") == MARKUP


def test_the_best_is_marked_and_absent_values_are_explained(page):
    best = page.locator("#table-1").get_by_text("0.800").first
    look = best.evaluate(
        "cell => { const s = getComputedStyle(cell); return [s.fontWeight, s.textDecorationLine] }"
    )
    assert look == ["700", "underline"]
    text = page.inner_text("#table-1")
    assert "missing: its checkpoint could not be downloaded" in text
    assert "the scores are constant" in text


def test_contents_lead_to_their_sections(page):
    heading = page.locator("#section-2 h2")
    expect(heading).not_to_be_in_viewport()
    page.click("nav >> text=Text")
    expect(heading).to_be_in_viewport()


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_never_scrolls_sideways_and_its_tables_only_on_a_phone(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    scrolls = page.eval_on_selector_all(
        ".scrolls", "boxes => boxes.some(box => box.scrollWidth > box.clientWidth)"
    )
    assert scrolls == (width == 360)
