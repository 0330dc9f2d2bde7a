import pickle
from statistics import NormalDist

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.emotion import load_lexicon, second_pass
from vaxgraph.nlp.emotion.shipped import listed_ratings
from vaxgraph.nlp.text import fold

RATED = {"joy": (9, 1), "nice": (6, 4), "meh": (5.9, 4.1), "pain": (2.5, 5), "rage": (1, 9)}


def score(lexicon, texts, langs="en"):
    langs = [langs] * len(texts) if isinstance(langs, str) else langs
    folded = fold(pl.Series(texts, dtype=pl.String))
    return lexicon.score(folded, pl.Series(langs, dtype=pl.String)).rows()


@pytest.fixture(scope="module")
def ours():
    return load_lexicon(None)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    def load(content, name="words.csv"):
        path = tmp_path_factory.mktemp("lexicon") / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_lexicon(path)

    return load


@pytest.fixture(scope="module")
def small(own):
    return own("word,happiness,anger\n" + "".join(f"{w},{h},{a}\n" for w, (h, a) in RATED.items()))


def by_definition(ratings):
    kept = [rating for rating in ratings if not 4 < rating < 6]
    weights = [1 / NormalDist(5, 2).pdf(rating) for rating in kept]
    return sum(w * r for w, r in zip(weights, kept, strict=True)) / sum(weights) if kept else None


@given(st.lists(st.lists(st.sampled_from([*RATED, "table"]), max_size=12), max_size=8))
def test_scores_follow_the_definition(small, texts):
    found = score(small, [" ".join(text) for text in texts])
    for text, row in zip(texts, found, strict=True):
        expected = [by_definition([RATED[w][i] for w in text if w in RATED]) for i in (0, 1)]
        assert list(row) == pytest.approx(expected, abs=5.1e-5)


def test_ratings_of_4_and_6_count_and_those_between_do_not(small):
    assert score(small, ["nice", "meh", "pain"]) == [(6, 4), (None, None), (2.5, None)]


def test_a_text_without_a_scored_word_has_no_score(small):
    assert score(small, ["a table", "", None, "@joy https://t.co/joy"]) == [(None, None)] * 4


def test_an_empty_batch_keeps_the_columns(ours):
    empty = pl.Series([], dtype=pl.String)
    assert ours.score(empty, empty).schema == {"happiness": pl.Float64, "anger": pl.Float64}


def test_the_longest_phrase_replaces_its_words(own):
    lexicon = own("word,happiness\ngood,8\nnot good,3\nnot good at all,1\nall,7\n")
    texts = ["Not good!", "#NotGood", "not good not good", "not good at all", "knot good"]
    assert [row[0] for row in score(lexicon, texts)] == [3, 3, 3, 1, 8]


def test_a_language_uses_its_own_rows_and_then_those_for_all(own):
    lexicon = own("word,happiness,lang\ngift,8,en\ngift,2,DE\ngift,6,\n😀,9,\n")
    found = score(lexicon, ["gift"] * 4 + ["😀"], ["en", "de", "fr", None, "de"])
    assert [row[0] for row in found] == [8, 2, 6, 6, 9]


def test_a_language_that_the_lexicon_lacks_has_no_score(ours):
    assert score(ours, ["happy 😍"] * 2, ["fr", None]) == [(None, None)] * 2


def test_a_file_is_read_as_people_write_it(own):
    content = "\ufeffWord\t Anger \tnote\nكينه\t 8 \tx\n\nFury\t9\t\nfury\t8\t\nunrated\t\t\n"
    lexicon = own(content, "words.tsv")
    assert score(lexicon, ["کینه", "FURY", "unrated"]) == [(None, 8), (None, 8.5), (None, None)]


@pytest.mark.parametrize(
    "content",
    [
        "word;happiness;anger\r\njoy;8,5;NA\r\n",
        "word\thappiness\tanger\rjoy\t8.5\t\r",
        'word,happiness\njoy,"8,5"\n',
    ],
)
def test_separators_line_ends_and_decimal_commas_do_not_matter(own, content):
    assert score(own(content), ["joy"]) == [(8.5, None)]


def test_an_emoticon_does_not_rate_its_letter(own):
    lexicon = own("word,happiness\n:D,9\n<3,9\nsad,2\n")
    assert score(lexicon, ["I'd take 3 doses of vitamin D"]) == [(None, None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a table"),
        ("word,happiness\nhappy,8,9\n", "not a table"),
        ("word,happiness\ncafé,8\n".encode("cp1252"), "UTF-8"),
        ("word,happiness\n", "rates no word"),
        ("term,happiness\nhappy,8\n", "needs the columns word"),
        ("word,valence\nhappy,8\n", "needs the columns word"),
        ("word|happiness\nhappy|8\n", "commas, tabs or semicolons"),
        ("word,happiness\nhappy,8\nsad,-2\n", "row 3: happiness is '-2'"),
        ("word,anger\nmad,high\n", "row 2: anger is 'high'"),
        ("word,anger\nmad,nan\n", "from 1 to 9"),
        ("word,anger\n,8\n", "row 2: word is ''"),
        ("word,anger,lang\nmad,8,english\n", "such as en or fa"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(own, content, message):
    with pytest.raises(InputError, match=message):
        own(content)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        load_lexicon(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("lang", "glad", "sad", "furious"),
    [
        ("en", "So thankful, we hugged", "Still grieving, cried all day", "These liars disgust me"),
        ("fa", "چقدر خوشحالیم، ممنون", "غمگینم و پر از غصه", "لعنت به این بی‌شرف‌ها"),
        ("fa", "😍", "😭", "🤬"),
    ],
)
def test_our_lexicons_tell_gladness_sadness_and_fury_apart(ours, lang, glad, sad, furious):
    glad, sad, furious = score(ours, [glad, sad, furious], lang)
    assert glad[0] > 7 and glad[1] < 3
    assert sad[0] < 3 and sad[1] is None
    assert furious[0] < 3 and furious[1] > 7


def test_persian_spellings_share_a_score(ours):
    spellings = ["بیشرف", "بی شرف", "بی‌شرف", "بي شرف ها", "بیشرفا"]
    assert set(score(ours, spellings, "fa")) == {(2, 8)}


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "vaccines doses shots jabs booster trial covid virus tested positive negative"),
        ("en", "news noted his Bill Gates Trump Johnson Pfizer New York"),
        ("fa", "واکسن واکسنها دوز بوستر تزریق کرونا ویروس تست مثبت منفی برکت"),
        ("fa", "مردم دقیقه ریاست گندم بیمه"),
    ],
)
def test_topic_words_names_and_lookalikes_carry_no_emotion(ours, lang, text):
    assert score(ours, [text], lang) == [(None, None)]


@pytest.mark.parametrize("name", ["en", "fa", "emoji"])
def test_each_of_our_entries_can_match_and_is_rated_once(name):
    listed = listed_ratings(name)
    assert listed["word"].null_count() == 0
    assert listed.filter(pl.col("word").str.replace_all(" ", "").is_duplicated()).is_empty()
    assert listed.select(pl.all_horizontal(pl.exclude("word").is_between(1, 9)).all()).item()


_WORDS = st.sampled_from(["not", "good", "liars", "fed", "up", "خوب", "نیست", "بی", "شرف", "😡"])
_TWEETS = st.tuples(st.lists(_WORDS).map(" ".join), st.sampled_from(["en", "fa", "fr", None]))


@given(st.lists(_TWEETS, min_size=1, max_size=5))
def test_a_score_does_not_depend_on_its_batch(ours, tweets):
    texts, langs = map(list, zip(*tweets, strict=True))
    alone = [score(ours, [text], [lang])[0] for text, lang in tweets]
    assert score(ours, texts, langs) == alone
    assert score(ours, texts[::-1], langs[::-1]) == alone[::-1]


def test_a_lexicon_can_be_sent_to_another_process(small):
    assert score(pickle.loads(pickle.dumps(small)), ["joy"]) == [(9, 1)]


def relearned(lexicon, texts, langs, size=2):
    rows = pl.DataFrame({"folded": texts, "lang": langs}, {"folded": pl.String, "lang": pl.String})
    first = rows.hstack(lexicon.score(rows["folded"], rows["lang"]))
    return second_pass(lexicon, first.iter_slices(size))


_TEXTS = st.lists(st.lists(st.sampled_from([*RATED, "table", "chair"]), max_size=5), max_size=7)


@given(_TEXTS, st.integers(1, 4))
def test_the_second_pass_follows_the_definition_in_any_batches(small, texts, size):
    joined = [" ".join(text) for text in texts]
    first = score(small, joined)
    found = score(relearned(small, joined, ["en"] * len(texts), size), joined)
    for i in (0, 1):
        ratings = {word: pair[i] for word, pair in RATED.items()}
        for word in ("table", "chair"):
            held = [s[i] for text, s in zip(texts, first, strict=True) if word in text and s[i]]
            ratings[word] = round(sum(held) / len(held), 9) if held else 5
        expected = [by_definition([ratings[word] for word in text]) for text in texts]
        assert [row[i] for row in found] == pytest.approx(expected, abs=5.1e-5)


def test_the_second_pass_keeps_languages_apart_and_fills_only_what_is_missing(own):
    lexicon = own("word,happiness,anger\njoy,9,1\nrage,1,9\nvaccine,5,5\ncalm,7,\n")
    texts = ["joy gift vaccine", "rage gift", "joy calm", "rage gift"]
    second = relearned(lexicon, texts, ["en", "de", "en", None])
    found = score(second, ["gift"] * 4 + ["vaccine", "calm"], ["en", "de", None, "fr", "en", "en"])
    assert found == [(9, 1), (1, 9), (1, 9), (None, None), (None, None), (7, 1)]


def test_the_words_of_a_listed_phrase_learn_nothing_from_it(own):
    second = relearned(own("word,anger\nfed up,8\n"), ["so fed up"], ["en"])
    assert score(second, ["so", "up"]) == [(None, 8), (None, None)]
