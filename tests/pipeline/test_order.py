"""The order and the packaging of rows change no result."""

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit import records, study_of, tweet

HANDLES = st.sampled_from(["ann", "Ann", "bob", "cy", "dee"])
DAYS = st.sampled_from(["2021-01-10", "2021-01-20", "2021-01-30", "2021-02-09"])


@st.composite
def rows(draw):
    """Few handles and ids, so that renames, reuse and differing copies of a tweet are common."""
    found = [tweet("ann", "vaccine @bob", "2021-01-01"), tweet("bob", "vaccine @cy", "2021-02-20")]
    for _ in range(draw(st.integers(3, 10))):
        text = " ".join(["vaccine", *(f"@{name}" for name in draw(st.lists(HANDLES, max_size=3)))])
        row = tweet(draw(HANDLES), draw(st.sampled_from(["", "RT @dee: "])) + text, draw(DAYS))
        for _ in range(draw(st.integers(1, 2))):
            details = {
                "user_id": st.sampled_from(["", "101", "102", "103"]),
                "stance": st.sampled_from(["", "anti", "pro"]),
                "in_reply_to_screen_name": st.just("") | HANDLES,
                "text": st.sampled_from([row["text"], row["text"] + " @dee"]),
            }
            found.append(row | draw(st.fixed_dictionaries(details)))
    return found


def results(study):
    tables = (
        study.status().drop(columns="files"),
        study.influencers(ties="mention,reply,retweet"),
        study.classes(users=True),
        study.stance(),
        study.compare("2021-01-25"),
    )
    return [records(table) for table in tables]


@settings(max_examples=12)
@given(rows(), st.randoms(use_true_random=False))
def test_shuffling_splitting_and_repeating_change_nothing(tmp_path_factory, original, chance):
    shuffled = chance.sample(original, len(original))
    cut = chance.randint(1, len(shuffled) - 1)
    pieces = [shuffled[cut:], shuffled[:cut], shuffled[cut:]]
    whole = study_of(tmp_path_factory.mktemp("whole"), original)
    assert results(study_of(tmp_path_factory.mktemp("pieces"), *pieces)) == results(whole)


def test_the_demo_in_shuffled_pieces_gives_the_same_results(demo_file, demo_study, tmp_path):
    table = pl.read_csv(demo_file, infer_schema=False).sample(fraction=1, shuffle=True, seed=1)
    study = study_of(tmp_path)
    for n, piece in enumerate([*table.iter_slices(2_500), table.head(700)]):
        piece.write_csv(tmp_path / f"{n}.csv")
        study.ingest(tmp_path / f"{n}.csv")
        study.annotate()
    for analysis in ("influencers", "classes", "emotion", "themes", "keywords"):
        assert records(getattr(study, analysis)()) == records(getattr(demo_study, analysis)())
