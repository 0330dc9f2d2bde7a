import pytest

from tests.ingest.support import HEADER, IDS, ROWS, TIMES, snowflake, table, utc
from vaxgraph.core.errors import InputError
from vaxgraph.ingest import ReadOptions


def with_ids(ids):
    return [[id, *row[1:]] for id, row in zip(ids, ROWS, strict=False)]


def dated(*times):
    return table([[time, "hello"] for time in times], ["date", "text"])


@pytest.mark.parametrize(
    "ids",
    [
        ["7.9155723368987E+017"] * 2,
        ["1,47E+18"] * 2,
        ["1366516021785400000"] * 2,
        [f"{float(id):.1f}" for id in IDS],
        [id[:15] + "0000" for id in IDS],
        ["", ""],
        ["1", "2"],
    ],
)
def test_a_rounded_or_absent_id_or_row_number_is_no_key(read, ids):
    found = read(table(with_ids(ids)))["id"]
    assert len(set(found)) == len(ids)
    assert all(id.startswith("row:") for id in found)
    assert read(table(with_ids(ids)[::-1]))["id"] == found[::-1]


def test_made_ids_never_change(read):
    # printf '\x1fana\x1f1614637805\x1fFirst dose done, arm fine' | b2sum -l 96
    assert read(table(with_ids([""])))["id"] == ["row:4cfbbc327fec6ee9e6c5590a"]


def test_row_numbers_of_two_files_do_not_meet(read):
    assert read(table([["1", *ROWS[0][1:]]]))["id"] != read(table([["1", *ROWS[1][1:]]]))["id"]


def test_a_short_id_stays_at_the_end_of_its_key_for_replies_to_find(read):
    rows = [["1", *ROWS[0][1:], ""], ["2", *ROWS[1][1:], "1.0"]]
    found = read(table(rows, [*HEADER, "reply_to_id"]))
    assert [key.split(":")[::2] for key in found["id"]] == [["row", "1"], ["row", "2"]]
    assert found["reply_to_id"] == [None, "1"]


def test_one_real_id_may_end_in_zeros(read):
    ids = [IDS[0][:15] + "0000", *IDS[1:]]
    assert read(table(with_ids(ids)))["id"] == ids


def test_a_link_restores_a_rounded_id_and_the_handle(read):
    rows = [["1.37E+18", "hello", f"https://x.com/Ana/status/{IDS[0]}?s=20"]]
    found = read(table(rows, ["id", "text", "url"]))
    assert (found["id"], found["author_handle"], found["created_at"]) == (
        IDS[:1],
        ["ana"],
        TIMES[:1],
    )


def test_user_ids_are_exact_or_missing(read):
    given = ["1905589586.0", "1.16E+18", "x42", "1.23457E+11", "-1", "None", "1e+05"]
    found = read(table([[IDS[0], "hi", id] for id in given], ["id", "text", "user_id"]))
    assert found["author_id"] == ["1905589586", None, "42", None, None, None, "100000"]
    assert "2 rounded user ids" in found.notes


@pytest.mark.parametrize(
    "spelling",
    [
        "2021-03-14T08:00:41Z",
        "2021-03-14T08:00:41.250Z",
        "2021-03-14 11:30:41+03:30",
        "2021-03-14 03:00:41 -0500",
        "2021-03-14 00:00:41 PST",
        "Sun Mar 14 08:00:41 +0000 2021",
        "Sun, 14 Mar 2021 08:00:41 GMT",
        "March 14, 2021 at 8:00:41 AM",
        "14/03/2021 08:00:41",
        "3/14/21 8:00:41 am",
        "14.03.2021 08:00:41",
        "2021/03/14 8:00:41",
        "۱۳۹۹/۱۲/۲۴ ۰۸:۰۰:۴۱",
        "1615708841",
        "1615708841250",
        "44269.33380787",
    ],
)
def test_spellings_of_one_time(read, spelling):
    assert read(dated(spelling))["created_at"] == [TIMES[1]]


def test_afternoon_and_midnight(read):
    found = read(dated("2021-03-14 03:10:00 PM", "2021-03-14 12:10 AM"))
    assert found["created_at"] == [utc(2021, 3, 14, 15, 10), utc(2021, 3, 14, 0, 10)]


def test_day_and_month_are_never_guessed(read):
    with pytest.raises(InputError, match=r"01/03/2021.*--date-order"):
        read(dated("01/03/2021"))
    with pytest.raises(InputError, match="--date-order"):
        read(dated("13/03/2021", "03/13/2021", "01/03/2021"))
    assert read(dated("01/03/2021"), date_order="mdy")["created_at"] == [utc(2021, 1, 3)]
    assert read(dated("01/03/2021", "13/03/2021"))["created_at"][0] == utc(2021, 3, 1)
    by_id = table([[IDS[0], "01/03/2021", "hi"]], ["id", "date", "text"])
    assert read(by_id)["created_at"] == TIMES[:1]


def test_unmarked_times_are_utc_with_a_note_or_in_the_given_zone(read):
    content = dated("2021-01-10 12:00:00", "2021-07-10 12:00:00")
    assert "2 times name no zone" in read(content).notes
    found = read(content, timezone="Asia/Tehran")
    assert found["created_at"] == [utc(2021, 1, 10, 8, 30), utc(2021, 7, 10, 7, 30)]
    assert "zone" not in found.notes


def test_the_id_shows_that_a_time_is_local(read):
    rows = [[IDS[0], "2021-03-02", "02:00:05", "a"], ["", "2021-03-02", "04:00:00", "b"]]
    found = read(table(rows, ["id", "date", "time", "text"]))
    assert found["created_at"] == [TIMES[0], utc(2021, 3, 2, 0, 30)]


def test_made_up_ids_override_no_time(read):
    made_up = snowflake(utc(2021, 3, 1, 20, 30, 5))
    assert read(table(with_ids([made_up])))["created_at"] == TIMES[:1]
    rows = [[made_up, time.strftime("%F %T"), "hi"] for time in TIMES]
    assert read(table(rows, ["id", "date", "text"]))["created_at"] == TIMES


def test_a_zone_that_we_cannot_tell_is_not_utc(read):
    with pytest.raises(InputError, match="--timezone"):
        read(dated("2021-03-14 13:30:41 IST"))
    assert read(dated("2021-03-14 13:30:41 IST"), timezone="Asia/Kolkata")["created_at"] == [
        TIMES[1]
    ]


@pytest.mark.parametrize(
    "options",
    [{"timezone": "Mars"}, {"date_order": "ymd"}, {"encoding": "rot13"}, {"columns": {"who": "a"}}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match="--"):
        ReadOptions(**options)


def test_an_id_that_became_a_float_still_places_a_local_time(read):
    found = read(table([[float(IDS[0]), "2021-03-02 02:00:05", "hi"]], ["id", "date", "text"]))
    assert (found["id"][0][:4], found["created_at"]) == ("row:", TIMES[:1])
