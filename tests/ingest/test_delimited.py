import csv
import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.ingest.support import HEADER, IDS, ROWS, TEXTS, TIMES, snowflake, table
from vaxgraph.core.errors import InputError, UnknownFormatError

PLAIN = table()
SAVED = {
    "tabs": table(delimiter="\t"),
    "semicolons": table(delimiter=";"),
    "pipes": table(delimiter="|"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "windows": table(lineterminator="\r\n"),
    "doubled returns": table(lineterminator="\r\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "byte order mark": "\ufeff" + PLAIN,
    "utf-16": table(delimiter="\t").encode("utf-16"),
    "no last line end": PLAIN.rstrip(),
    "title": "Tweets, March and April\n\n" + PLAIN,
    "declared separator": "sep=;\n" + table(delimiter=";"),
    "blank rows": table([ROWS[0], [], ["", "", "", ""], *ROWS[1:], []]),
    "header in words": table(header=["ID", " Created At", "UserName", "TEXT "]),
    "reversed columns": table([row[::-1] for row in ROWS], HEADER[::-1]),
    "trailing separator": table([[*row, ""] for row in ROWS]),
    "joined files": table([ROWS[0], HEADER, *ROWS[1:]]),
    "wrapped by a spreadsheet": "".join(
        table([], [line, ""], delimiter=";") for line in PLAIN.splitlines()
    ),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_the_same_rows_however_they_were_saved(read, content):
    found = read(content)
    assert (found["id"], found["created_at"], found["text"]) == (IDS, TIMES, TEXTS)
    assert found["author_handle"] == ["ana", "bo", "cyrus"]
    assert found.rejected.is_empty()


def numbered(count):
    return [
        [snowflake(TIMES[0], n), TIMES[0].isoformat(), f"user{n}", TEXTS[n % 3]]
        for n in range(count)
    ]


START = f"{IDS[1]},{TIMES[1].isoformat()},bo"


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (f'{START},"never closed', "quote"),
        (f'{START},"not "doubled" here\nnor here"', "quote"),
        (f"{START},one,too many", "5 fields"),
        (f'{START},"two\nlines",too many', "5 fields"),
        (START, "3 fields"),
        (f"{START},", "'text' is missing"),
        (
            f"{IDS[1]},2021-02-30 10:00:00,bo,text",
            "'created_at' is not a possible date: 2021-02-30",
        ),
    ],
)
@pytest.mark.parametrize("chunked", [False, True])
def test_a_broken_row_costs_that_row_only(read, request, broken, reason, chunked):
    if chunked:
        request.getfixturevalue("small_chunks")
    rows = numbered(30)
    before = table(rows[:14])
    found = read(before + broken + "\n" + table(rows[15:], rows[14]))
    assert found["text"] == [row[3] for row in rows]
    ((line, why, raw),) = found.rejected.rows()
    assert (line, raw) == (before.count("\n") + 1, broken)
    assert reason in why


def test_seven_rows_with_a_repeat_and_a_broken_one_add_up(read):
    rows = numbered(5)
    found = read(table([*rows, rows[0], ["1", "2"]]))
    assert (found.posts.height, found.posts["id"].n_unique(), found.rejected.height) == (6, 5, 1)


def test_quote_and_carriage_return_inside_an_unquoted_field_are_text(read):
    found = read(PLAIN + f'{START},a 5" needle\rhurts\n' + table([], ROWS[0]))
    assert found["text"] == [*TEXTS, 'a 5" needle\rhurts', TEXTS[0]]


def test_headerless_ids_and_texts_have_no_quoting(read):
    found = read(f'{IDS[0]}\t"open\r\n{IDS[1]}\tclosed"\r\n')
    assert (found["text"], found["created_at"]) == (['"open', 'closed"'], TIMES[:2])


def test_a_cut_gzip_keeps_whole_rows_only(read):
    rows = numbered(200)
    packed = gzip.compress(table(rows).encode(), compresslevel=0)
    found = read(packed[: packed.rindex(b"First dose") + 5])
    assert found["text"] == [row[3] for row in rows[:198]]
    assert found.rejected.height == 1
    assert "cut off" in found.notes


def test_another_encoding_is_refused_until_it_is_named(read):
    content = table([[*row[:3], "واكسن زدم"] for row in ROWS]).encode("cp1256")
    with pytest.raises(InputError, match=r"line 2.*--encoding"):
        read(content)
    assert read(content, encoding="cp1256")["text"] == ["واكسن زدم"] * 3


def test_one_undecodable_row_is_rejected(read):
    found = read(PLAIN.encode() + START.encode() + b",caf\xe9\n")
    assert (found["id"], found.rejected["line"].to_list()) == (IDS, [6])


@pytest.mark.parametrize("content", ["id,created_at,text\n", "[]", "[\n]\n"])
def test_a_file_without_records_is_one_empty_batch(read, content):
    assert read(content).posts.is_empty()


@pytest.mark.parametrize(
    "content",
    [
        "",
        " \n\n",
        b"\x89PNG\r\n\x1a\n\0\0\0\r\xff" * 30,
        "# Notes\n\nWe kept id, text, date.\n",
        '{"a": 1}',
    ],
)
def test_what_we_do_not_know_is_said_to_be_unknown(read, content):
    with pytest.raises(UnknownFormatError, match=r"posts\.dat"):
        read(content)


def test_a_file_with_no_readable_row_is_refused(read):
    with pytest.raises(InputError, match=r"no row can be read.*Line 2.*2021-13-45"):
        read("created_at,text\n2021-13-45,hello\n")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    texts=st.lists(st.text('a,;\t|"\n\r \\ی😷', min_size=1, max_size=40), min_size=1, max_size=25),
    separator=st.sampled_from(",;\t|"),
)
def test_whatever_the_csv_module_writes_comes_back(read, small_chunks, texts, separator):
    rows = [[*ROWS[0][:3], text] for text in texts]
    assert read(table(rows, delimiter=separator, lineterminator="\r\n"))["text"] == texts
