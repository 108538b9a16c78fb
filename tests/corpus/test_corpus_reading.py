"""Files that stream, and dates as people type them."""

import json
import tracemalloc

import pytest
from conftest import as_csv

from condattn.core.errors import UserError
from condattn.files import dates, text_stream
from condattn.files.text_file import read_texts
from condattn.files.text_stream import TextStream

TEXTS = ['a "fine" day, really', "two\nlines, and\n\nmore", "", "café au lait", "plain words here", 'a 5" screen']
ROWS = [("id", "text"), *((str(row), TEXTS[row % 6]) for row in range(200))]
FILES = {
    "plain.csv": as_csv(ROWS),
    "titled.csv": "sep=;\nAn export\n\n" + as_csv(ROWS, delimiter=";"),
    "marked.tsv": as_csv(ROWS, delimiter="\t").encode("utf-8-sig"),
    "windows.csv": as_csv(ROWS).encode("cp1252"),
    "wide.csv": as_csv(ROWS).encode("utf-16"),
    "stray.csv": as_csv(ROWS).replace('"a 5"" screen"', 'a 5" screen'),
    "escaped.csv": as_csv(ROWS, doublequote=False, escapechar="\\"),
    "lines.txt": "\n".join(text.replace("\n", " ") for _, text in ROWS),
    "records.jsonl": "\n".join(json.dumps({"id": id, "text": text}, sort_keys=True) for id, text in ROWS[1:]),
    "array.jsonl": json.dumps([{"id": id, "text": text} for id, text in ROWS[1:]], indent=1),
}


@pytest.fixture
def small_blocks(monkeypatch):
    for name, value in (("WHOLE_BYTES", 0), ("BLOCK_ROWS", 17), ("_READ_BYTES", 200)):
        monkeypatch.setattr(text_stream, name, value)


@pytest.mark.parametrize("name", FILES)
def test_blocks_hold_what_the_whole_file_does(name, save, request):
    whole, (single,) = read_texts(path := save(FILES[name], name)), TextStream(path)
    request.getfixturevalue("small_blocks")
    blocks = list(stream := TextStream(path))
    assert [text for block in blocks for text in block.texts] == whole.texts
    assert [id for block in blocks for id in block.others.get("id", ())] == whole.others.get("id", [])
    assert [number for block in blocks for number in block.numbers] == single.numbers
    assert blocks[-1].share == 1 and (len(stream.top.rows) < 20 or name in ("wide.csv", "array.jsonl"))


@pytest.mark.parametrize(("bad", "words"), [("7,too,many\n", "3 cells"), ('7,"never closed\n', "quotation mark")])
def test_a_fault_far_down_is_named_by_its_row(bad, words, save, small_blocks):
    with pytest.raises(UserError, match=f"Row 202 of reviews.csv .*{words}"):
        list(TextStream(save(as_csv(ROWS) + bad)))


def test_memory_does_not_grow_with_the_rows(save, small_blocks):
    def peak(copies):
        stream = TextStream(save(as_csv(ROWS + ROWS[1:] * copies)))
        tracemalloc.start()
        assert sum(len(block.texts) for block in stream) == 200 * (copies + 1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(20) < 2 * peak(1)


def periods(cells, every="day", order=None):
    typed = {dates.without_time(cell): f"Row {row}" for row, cell in enumerate(cells, 2)}
    return list(dates.read_periods(typed, every, order).values())


@pytest.mark.parametrize(
    "typed",
    [
        *("2024-03-25", "2024/3/25", "20240325", "2024-03-25T23:59:59.120Z", "2024-03-25 23:35:52 -0800"),
        *("25/03/2024", "3/25/24 9:05 PM", "25.3.2024", "25. 3. 2024", "25-Mar-24", "25 March 2024, 14:00"),
        *("March 25th, 2024 at 3pm", "Mon Mar 25 23:10:00 +0000 2024", "Mon, 25 Mar 2024 08:00:00 GMT"),
        *("1711368000", "1711368000000", "45376", "45376.75"),
    ],
)
def test_dates_as_people_type_them(typed):
    assert periods([typed]) == ["2024-03-25"]


def test_periods_and_the_date_that_tells_the_order():
    assert periods(["2024-01-07", "2024-01-08", "2023-01-01"], "week") == ["2024-01-01", "2024-01-08", "2022-12-26"]
    assert periods(["3/4/2024", "3/14/2024"], "month") == ["2024-03"] * 2
    assert periods(["3/4/2024", "14/3/2024"], "month") == ["2024-04", "2024-03"]
    assert periods(["March 2024", "03/2024", "2024-03"], "month") == ["2024-03"] * 3
    assert dates.without_time("N/A") == "" and not dates.are_dates(["2024", "45376", "North"])


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["3/4/2024", "5/6/2024"], "Row 2 has 3/4/2024, which may be 3 April 2024 or 4 March 2024"),
        (["13/4/2024", "4/13/2024"], "Row 2 has the day first .* Row 3 the month"),
        (["2024-03-25", "2024-02-30"], "Row 3 .* no date"),
        (["25 March"], "no date"),
        (["March 2024"], "names no day"),
    ],
)
def test_unclear_dates_are_refused(cells, words):
    with pytest.raises(UserError, match=words):
        periods(cells)
