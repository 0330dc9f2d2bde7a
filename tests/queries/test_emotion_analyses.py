"""Emotion's analyses on a study with a planted mood, against pandas and SciPy."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.kit import cli, load, printed, records, study_of, tweet
from vaxgraph.core.errors import InputError, NoDataError
from vaxgraph.queries import scoring

DAYS = pd.date_range("2021-03-01", periods=70)
MOOD = 0.5 + 0.2 * np.sin(np.arange(len(DAYS)) / 9)
GRIM_DAY, SPLIT = "2021-04-02", "2021-04-05"
LEXICON = "word,happiness,anger\njoy,8,2\nnice,7,4\npain,2,6\nfed up,3,8\nvaccine,5,5\n"


def with_lexicon(study):
    (study.path / "words.csv").write_text(LEXICON)
    settings = study.path / "study.toml"
    settings.write_text(settings.read_text().replace('lexicon = ""', 'lexicon = "words.csv"'))
    return study


@pytest.fixture(scope="module")
def rows():
    """Glad tweets say "sun", sad ones "rain", and some say only one of those two words."""
    random, rows = np.random.default_rng(1), []
    for day, mood in zip(DAYS.strftime("%Y-%m-%d"), MOOD, strict=True):
        for n in range(40):
            glad = random.random() < mood and day != GRIM_DAY
            rated, weather = (["joy", "nice"], "sun") if glad else (["pain", "fed up"], "rain")
            words = [*random.choice(rated, random.integers(0, 3)), weather]
            rows.append(tweet("a", " ".join(["vaccine", *words, str(n)]), day))
    return rows


@pytest.fixture(scope="module")
def study(rows, tmp_path_factory):
    return with_lexicon(study_of(tmp_path_factory.mktemp("mood"), rows))


@pytest.fixture(scope="module")
def scored(rows, study):
    table = study.classify(pd.DataFrame(rows))
    return table.assign(day=pd.to_datetime(table["created_at"].str[:10]))


def test_the_second_pass_scores_what_the_first_cannot_and_says_so(study, scored):
    first, second = study.emotion("day"), study.emotion("day", second_pass=True)
    assert (set(first["scoring"]), set(second["scoring"])) == ({"first pass"}, {"second pass"})
    assert first["happiness_tweets"].sum() == scored["happiness"].count() < len(scored)
    assert second["happiness_tweets"].sum() == len(scored)

    distinct = scored.drop_duplicates("text").dropna(subset="happiness")
    held = distinct.assign(word=distinct["text"].str.replace("fed up", "fed_up").str.split())
    held = held.explode("word").drop_duplicates(["text", "word"])
    ratings = held.groupby("word")["happiness"].mean().to_dict()
    ratings |= {"joy": 8, "nice": 7, "pain": 2, "fed_up": 3, "vaccine": 5}

    def rescored(text):
        values = np.array([ratings[word] for word in text.replace("fed up", "fed_up").split()])
        values = values[abs(values - 5) >= 1]
        return np.average(values, weights=1 / stats.norm.pdf(values, 5, 2))

    texts = scored["text"].drop_duplicates()
    by_text = dict(zip(texts, map(rescored, texts), strict=True))
    expected = scored["text"].map(by_text).groupby(scored["day"]).mean()
    assert second["happiness"].tolist() == pytest.approx(expected.tolist(), abs=1e-4)


def test_no_result_depends_on_the_slice_the_row_order_or_the_batches(
    study, rows, tmp_path, monkeypatch
):
    def results(study):
        days = study.emotion("day", second_pass=True)
        return records(days), records(study.emotion_shift(SPLIT, second_pass=True, top=100))

    days, shift = results(study)
    late = study.emotion("day", second_pass=True, since="2021-05-01")
    assert records(late) == days[-len(late) :]
    monkeypatch.setattr(scoring, "_BATCH", 700)
    other = with_lexicon(study_of(tmp_path, rows[::-2]))
    load(other, rows[::2])
    assert results(other) == (days, shift)


@pytest.mark.parametrize("second_pass", [False, True])
def test_the_planted_valley_is_found_whatever_the_dates_asked_for(study, second_pass):
    found = study.emotion_peaks(second_pass=second_pass)
    assert [(row["period"], row["emotion"], row["kind"]) for row in records(found)] == [
        (GRIM_DAY, "happiness", "valley"),
        (GRIM_DAY, "anger", "peak"),
    ]
    alone = study.emotion_peaks(second_pass=second_pass, since=GRIM_DAY, until="2021-04-03")
    assert records(alone) == records(found)
    assert study.emotion_peaks(second_pass=second_pass, until=GRIM_DAY).empty


def test_too_few_tweets_give_no_peaks_and_say_why(study):
    result = cli("emotion-peaks", "--min-tweets", 41, "--study", study.path)
    assert result.exit_code == 0
    assert "0 of 70 for happiness" in result.stderr


@pytest.mark.parametrize("emotion", ["happiness", "anger"])
def test_contributions_add_up_to_the_change_of_the_mean(study, scored, emotion):
    before, after = scored.groupby(scored["day"] >= SPLIT)[emotion].mean()
    for top in (2, 50):
        shift = study.emotion_shift(SPLIT, emotion, top=top)
        assert (shift["before"][0], shift["after"][0]) == pytest.approx((before, after), abs=1e-4)
        assert shift["contribution"].sum() == pytest.approx(shift["shift"][0], abs=1e-8)
        assert (shift["word"].iloc[-1] == "(all other words)") == (top == 2)
    uses = shift.set_index("word")["uses_after"]
    assert uses["fed up"] == scored[scored["day"] >= SPLIT]["text"].str.count("fed up").sum()


def test_a_shift_between_two_days_worked_by_hand(tmp_path):
    texts = {"01": ["joy", "joy", "pain"], "02": ["nice"], "03": ["joy", "pain", "pain", "table"]}
    rows = [tweet("a", f"vaccine {t}", f"2021-03-{day}") for day in texts for t in texts[day]]
    study = with_lexicon(study_of(tmp_path, rows))
    shift = study.emotion_shift("2021-03-03", earlier_until="2021-03-02")
    # From 6 to 4: pain gains a third at 4 below the earlier mean, and joy loses one at 2 above.
    assert shift["word"].tolist() == ["pain", "joy"]
    assert shift["contribution"].tolist() == pytest.approx([-4 / 3, -2 / 3])
    with pytest.raises(NoDataError, match="earlier period"):
        study.emotion_shift("2021-03-03", earlier_until="2021-03-01")


def test_the_two_emotions_correlate_as_their_daily_means_do(study, scored):
    daily = scored.groupby("day")[["happiness", "anger"]].mean()
    for row in records(study.emotion_correlation()):
        expected = daily["happiness"].corr(daily["anger"], row["method"])
        assert (row["correlation"], row["periods"]) == (pytest.approx(expected), 70)
        assert row["low"] < row["correlation"] < row["high"] < 0


def test_a_lagged_running_total_in_a_file_is_correlated_as_its_changes(study, scored, tmp_path):
    daily = scored.groupby("day")["happiness"].mean()
    cases = (1000 * (9 - daily)).round()
    total = pd.DataFrame({"date": DAYS - timedelta(3), "cases": cases.cumsum().to_numpy()})
    total.to_csv(tmp_path / "cases.csv", sep=";", decimal=",", index=False, date_format="%d.%m.%Y")
    command = ("emotion-correlation", tmp_path / "cases.csv", "--study", study.path)
    first, *_ = table = printed(*command, "--lag", 3)
    assert (first["kind"], first["periods"], first["lag"]) == ("total", 69, 3)
    assert first["correlation"] == pytest.approx(-1, abs=1e-5)
    assert printed(*command)[0]["correlation"] > -0.8
    smaller, larger = sorted(table[::2], key=lambda row: row["p_value"])
    assert smaller["p_holm"] == pytest.approx(2 * smaller["p_value"], abs=0)
    assert larger["p_holm"] == pytest.approx(larger["p_value"], abs=0)


def test_a_weekly_series_meets_the_tweets_of_its_week(study, scored):
    weekly = scored.resample("W-SUN", on="day")["anger"].mean()
    deaths = pd.Series([4, 9, 1, 7, 3, 8, 2, 6, 5, 0], weekly.index, name="deaths")
    row = records(study.emotion_correlation(deaths.reset_index(), "deaths"))[2]
    assert (row["emotion"], row["step"], row["periods"]) == ("anger", "week", 10)
    assert (row["correlation"], row["p_value"]) == (pytest.approx(weekly.corr(deaths)), None)


def test_a_series_of_another_time_has_no_correlation(study):
    early = pd.DataFrame({"date": [date(2019, 1, day) for day in (1, 2, 3)], "n": [3, 1, 2]})
    table = study.emotion_correlation(early)
    assert table["correlation"].isna().all()
    assert set(table["note"]) == {"fewer than 3 periods have both values"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda study: study.emotion_shift("2020-01-01"), "leaves one period without data"),
        (lambda study: study.emotion_shift(SPLIT, "fear"), "no emotion 'fear'"),
        (lambda study: study.emotion_shift(SPLIT, earlier_until="2021-04-06"), "overlap"),
        (lambda study: study.emotion_peaks(threshold=0), "above 0"),
        (lambda study: study.emotion_peaks("all"), "ten-days"),
        (lambda study: study.emotion_peaks(around=1), "2 or more"),
        (lambda study: study.emotion_correlation(lag=2), "Name the file"),
        (lambda study: study.emotion_correlation("absent.csv"), "cannot be opened"),
        (lambda study: study.emotion_correlation(pd.DataFrame({"date": DAYS, "n": 1})), "'n' has"),
    ],
)
def test_a_senseless_request_is_refused(study, call, message):
    with pytest.raises(InputError, match=message):
        call(study)


def test_a_mix_of_languages_is_pointed_out(demo_study):
    def noted(**part):
        return any("mix languages" in note for note in demo_study.emotion(**part).attrs["notes"])

    assert noted() and not noted(lang="fa")
