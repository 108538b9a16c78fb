import subprocess
import sys
from io import BytesIO
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import ROOT
from PIL import Image

from condattn.drawing import fonts
from condattn.drawing.figure import png, svg
from condattn.drawing.layout import LEXICON_NOTE, MARGIN, TITLE, TOKEN, Canvas
from condattn.drawing.panel import Panel

FAMILY = "👨\u200d👩\u200d👧"
AWKWARD = [
    "<user>",
    "café",
    "e\u0301",
    "🎉",
    FAMILY,
    "👍🏽",
    "日本語",
    "مرحبا",
    "\x00",
    "\ud800",
    "\u200b",
    "\u0301",
    "",
]


def panel(tokens, weights=None, title="Title", subtitle="joy, 83%", underlined=()):
    return Panel(title, subtitle, tokens, weights or [0.1] * len(tokens), [token in underlined for token in tokens])


def texts(figure):
    return [element.text for element in ElementTree.fromstring(figure).findall("{*}text")]


def token_fills(figure):
    return [element.get("fill") for element in ElementTree.fromstring(figure).findall("{*}rect[@rx='3']")]


@pytest.fixture
def system_fonts(monkeypatch):
    """The machine's fonts: none, until a test adds some."""
    paths = []
    monkeypatch.setattr(fonts, "_system_fonts", lambda _: paths)
    fonts._pieces.cache_clear()
    yield paths
    fonts._pieces.cache_clear()


def test_panels_share_one_scale():
    figure = svg([panel(["a", "b"], [0.8, 0.0]), panel(["c"], [0.2], title="Other")])
    assert token_fills(figure) == ["#e69f00", "#ffffff", "#f9e7bf"]
    assert texts(figure) == ["Title", "joy, 83%", "a", "b", "Other", "joy, 83%", "c", "Attention", "0%", "80%"]


def test_a_negative_weight_makes_the_legend_diverge():
    figure = svg([panel(["a", "b"], [-0.125, 0.125])], "Leave one out")
    assert token_fills(figure) == ["#56b4e9", "#e69f00"]
    assert texts(figure)[-4:] == ["Leave one out", "−12.5%", "0%", "12.5%"]


def test_only_lexicon_words_are_underlined():
    layout = Canvas([panel(["so", "happy"], underlined=["happy"])], "Attention", fonts.estimated_ems)
    happy = next(label for label in layout.labels if label.text == "happy")
    assert [(box.x, box.width) for box in layout.boxes if box.height == 1] == [(happy.x, happy.width)]
    assert layout.labels[-1].text == LEXICON_NOTE


@pytest.mark.parametrize("text", ["<user>", "&amp;", "$5-$10", "<img src=x>", "]]>", "\"'", FAMILY, "日本語", "مرحبا"])
def test_text_stays_text(text):
    assert texts(svg([panel([text], title=text, subtitle=text)], text))[:4] == [text] * 4


def test_what_cannot_be_stored_or_seen_is_spelled():
    figure = svg([panel(["a\x00b", "\ud800", "\uffff", "\u200b", "\u202ex", "a\nb"])])
    assert texts(figure)[2:8] == ["a[U+0000]b", "[U+D800]", "[U+FFFF]", "[U+200B]", "[U+202E]x", "a b"]


def test_svg_spells_rare_glyphs_in_a_tooltip():
    tooltips = ElementTree.fromstring(svg([panel(["café", "<日🎉>"])])).findall("{*}text/{*}title")
    assert [tooltip.text for tooltip in tooltips] == ["<[U+65E5][party popper]>"]


def test_svg_text_is_held_to_its_width():
    elements = ElementTree.fromstring(svg([panel(["日本語"])])).findall("{*}text")
    assert {element.get("lengthAdjust") for element in elements} == {"spacingAndGlyphs"}
    assert float(elements[2].get("textLength")) == 3 * TOKEN.size


@pytest.mark.parametrize("ruler", [fonts.estimated_ems, fonts.measured_ems])
def test_nothing_overlaps_or_leaves_the_page(ruler):
    tokens = [*AWKWARD * 5, "W" * 200, "\u200d".join("🎉" * 60), "end"]
    layout = Canvas([panel(tokens, title="long title " * 20, subtitle="x" * 300)] * 2, "measure " * 30, ruler)
    assert layout.width <= 672
    for label in layout.labels:
        assert MARGIN <= label.x < label.x + label.width <= layout.width - MARGIN
        assert label.baseline <= layout.height - MARGIN
    for a, b in combinations(layout.labels, 2):
        assert a.x + a.width <= b.x or abs(a.baseline - b.baseline) >= b.style.size


def test_wrapping_loses_nothing_and_keeps_words_and_emoji_whole():
    title = " ".join(["several words"] * 20)
    layout = Canvas([panel([FAMILY * 50], title=title)], "Attention", fonts.estimated_ems)
    assert " ".join(label.text for label in layout.labels if label.style == TITLE) == title
    assert [label.text for label in layout.labels if label.style == TOKEN] == [FAMILY * 36, FAMILY * 14]


def test_png_has_a_white_ground_tints_and_ink_in_every_box(system_fonts):
    panels = [panel(AWKWARD[:-1])]
    layout = Canvas(panels, "Attention", fonts.measured_ems)
    image = Image.open(BytesIO(png(panels)))
    assert image.size == (3 * layout.width, 3 * layout.height)
    assert image.getpixel((0, 0)) == (255, 255, 255)
    for box in layout.boxes[: len(AWKWARD) - 1]:
        inside = image.crop((3 * box.x, 3 * box.y, 3 * (box.x + box.width), 3 * (box.y + box.height)))
        assert inside.getpixel((6, 39)) == (230, 159, 0)
        assert inside.convert("L").getextrema()[0] < 60


def test_missing_glyphs_are_spelled_even_beside_a_broken_font(system_fonts, tmp_path):
    system_fonts += [tmp_path / "broken.ttf", tmp_path / "absent.ttf"]
    system_fonts[0].write_bytes(b"not a font")
    assert [run.text for run in fonts.runs(f"é🎉日{FAMILY}", False)] == ["é[party popper][U+65E5][man][woman][girl]"]


def test_emoji_are_in_colour_where_a_font_is_installed():
    if "Color" not in Path(fonts.runs("🍏", False)[0].font.path).name:
        pytest.skip("no colour emoji font")
    image = Image.open(BytesIO(png([panel(["🍏"])])))
    assert any(green > red + 30 and green > blue + 30 for _, (red, green, blue) in image.getcolors(2**20))


def test_an_empty_text_still_gives_a_figure():
    assert texts(svg([panel([], subtitle="")])) == ["Title", "Attention", "0%", "100%"]
    assert png([panel([])]).startswith(b"\x89PNG")


def test_importing_loads_no_heavy_library():
    script = "import sys, condattn.drawing.figure; print({'PIL', 'matplotlib', 'torch', 'streamlit'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"set()"
