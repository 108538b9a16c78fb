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


def test_comments_above_a_single_columns_header_are_no_texts(save):
    stream = TextStream(save("# Exported: 2024-05-01\n# Source: survey\ntext\na fine day\n# 1 fan\n"))
    assert [text for block in stream for text in block.texts] == ["a fine day", "# 1 fan"]
    assert "Skipped 2 rows above the table" in stream.notes[0]
    assert read_texts(save("# 1 fan\na fine day\n")).texts == ["# 1 fan", "a fine day"]


def test_an_empty_text_column_is_refused(save):
    with pytest.raises(UserError, match=r"The column 'text' of reviews\.csv is empty"):
        TextStream(save("id,text\n1,\n2,\n"))


def test_memory_does_not_grow_with_the_rows(save, small_blocks):
    def peak(copies):
        stream = TextStream(save(as_csv(ROWS + ROWS[1:] * copies)))
        tracemalloc.start()
        assert sum(len(block.texts) for block in stream) == 200 * (copies + 1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(20) < 2 * peak(1)


def read_dates(cells, every="day", order=None, date_format=None):
    column = dates.DateColumn(date_format)
    for row, cell in enumerate(cells, 2):
        column.add(cell, f"Row {row}")
    remarks = dates.read_dates([column], every, order, date_format)
    return list(map(column.period, cells)), remarks


def periods(*arguments, **settings):
    return read_dates(*arguments, **settings)[0]


@pytest.mark.parametrize(
    "typed",
    [
        *("2024-03-25", "2024/3/25", "20240325", "2024-03-25T23:59:59.120Z", "2024-03-25 23:35:52 -0800"),
        *("25/03/2024", "3/25/24 9:05 PM", "25.3.2024", "25. 3. 2024", "25-Mar-24", "25 March 2024, 14:00"),
        *("March 25th, 2024 at 3pm", "Mon Mar 25 23:10:00 +0000 2024", "Mon, 25 Mar 2024 08:00:00 GMT"),
        "Mon Mar 25 2024 23:30:05 GMT-0500 (Central Daylight Time)",
        *("Mon, 25 Mar 2024 00:10:00 +0100 (CET)", "2024-03-25T00:10+01:00[Europe/Paris]"),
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


def test_a_year_of_two_digits_is_not_far_in_the_future():
    found, remarks = read_dates(["14/2/61", "30/6/04", "3-Mar-67"], "year")
    assert found == ["1961", "2004", "1967"] and remarks.notes == ["Read the years of two digits as 1961 to 2004."]
    assert periods(["22/02/14"], order="ymd") == ["2022-02-14"] and periods(["98/02/14"]) == ["1998-02-14"]


@pytest.mark.parametrize(
    ("cell", "date_format", "month"),
    [
        ("22/02/14 9:30", "YY/MM/DD", "2022-02"),
        ("140261", "%d%m%y", "1961-02"),
        ("14/Feb/2022:23:00:00 -0800", "%d/%b/%Y:%H:%M:%S %z", "2022-02"),
        ("Feb-22", "mmm-yy", "2022-02"),
        ("2022-02-14", "dd/mm/yy", "2022-02"),
        ("n/a", "dd/mm/yy", None),
    ],
)
def test_a_format_says_how_to_read_dates(cell, date_format, month):
    assert periods([cell], "month", date_format=date_format) == [month]


def test_a_wrong_format_is_refused():
    with pytest.raises(UserError, match=r"Row 3 has '2/14/22', which does not fit"):
        periods(["2/3/22", "2/14/22"], date_format="dd/mm/yy")
    for wrong in ("%d/%M/%Y", "dd/mm", "%Q", "dd/dd/yy"):
        with pytest.raises(UserError, match="no format of dates"):
            periods(["2/3/22"], date_format=wrong)


@pytest.mark.parametrize("date_format", [None, "dd.mm.yyyy"])
def test_dates_that_excel_has_half_converted_are_swapped_back_with_a_warning(date_format):
    cells = ["2022-01-06", "2022-09-07", "2022-11-06", "14.06.2022", "30.07.2022"]
    found, remarks = read_dates(cells, date_format=date_format)
    assert found == ["2022-06-01", "2022-07-09", "2022-06-11", "2022-06-14", "2022-07-30"]
    assert "Excel swaps day and month" in remarks.warnings[0]


def test_dates_that_are_only_written_in_two_ways_stay():
    found, remarks = read_dates(["2022-06-01", "2022-06-02", "14/06/2022"], "month")
    assert found == ["2022-06"] * 3 and "It was kept" in remarks.warnings[0]
    found, remarks = read_dates(["2022-01-06", "2022-01-20", "14/06/2022"], "month")
    assert found == ["2022-01", "2022-01", "2022-06"] and not remarks.warnings


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["3/4/2024", "5/6/2024"], "Row 2 has 3/4/2024, which may be 3 April 2024 .dmy. or 4 March 2024"),
        (["13/4/2024", "4/13/2024"], "Row 2 has the day first .* Row 3 the month"),
        (["2024-03-25", "2024-02-30"], "Row 3 .* no date"),
        (["22/02/14", "22/03/09"], r"22 February 2014 \(dmy\) or 14 February 2022 \(ymd\)"),
        (["25 March"], "no date"),
        (["March 2024"], "names no day"),
    ],
)
def test_unclear_dates_are_refused(cells, words):
    with pytest.raises(UserError, match=words):
        periods(cells)


def test_a_file_of_ids_alone_is_not_read_as_texts(save):
    with pytest.raises(ValueError, match="Found no text column"):
        TextStream(save("id\na1\na2\na3\n"))
