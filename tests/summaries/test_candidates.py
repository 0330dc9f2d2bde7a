import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaxgraph.topics.summaries.candidates import candidates
from vaxgraph.topics.summaries.faithfulness import sources
from vaxgraph.topics.summaries.scorer import Example, Scorer, ranking_loss, rouge, train
from vaxgraph.topics.summaries.sentences import quotable
from vaxgraph.topics.summaries.subject import FEATURES, Background


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @a: The U.S. gave Dr. Wu a dose &amp; a card https://t.co/x via @b", None),
        ("@a @b The U.S. gave Dr. Wu a dose & a card 💉 #one #two #three", None),
        ("@who says that the vaccine is safe for children", []),
        ("The vaccine is very safe for children unless they ha… https://t.co/x", []),
        ("You can book your own second dose at https://t.co/x", []),
        ("Call 555-123-4567 to book your own second dose.", []),
        ('He wrote "Vaccines are poison for all of us. Never take one of them at all."', []),
        (
            "@a دیروز دوز دوم واکسن را زدم. @b تو هم زدی یا هنوز نه؟",
            ["دیروز دوز دوم واکسن را زدم."],
        ),
    ],
)
def test_only_whole_sentences_are_quoted(text, expected):
    usual = ["The U.S. gave Dr. Wu a dose & a card."]
    assert quotable(pl.Series([text]))["sentence"].to_list() == (
        usual if expected is None else expected
    )


_PIECES = ["The", "dose", "works", "well", "واکسن", "@bob", ".@al", "x@y.org", "https://t.co/a"]
_PIECES += ["t.co/b", "www.a.ir", "\n", ".", "#tag", "💉", "＠cy", "…"]


@given(st.lists(st.lists(st.sampled_from(_PIECES + _PIECES[:5] * 4), max_size=25), max_size=6))
def test_no_handle_or_link_reaches_a_summary(tweets):
    texts = pl.Series([" ".join(words) for words in tweets], dtype=pl.String)
    found = candidates(texts, Background(texts))
    for text in found.texts if found else []:
        assert not re.search(r"[@＠…]|http|t\.co|www", text)
        assert np.isfinite(found.features).all()


@pytest.mark.parametrize(
    ("tweet", "written", "faithful"),
    [
        ("The #vaccine is safe, and the queue was short!", "Vaccine is safe.", True),
        ("BREAKING: the trial has ended.", "The trial has ended.", True),
        ("The vaccine is not safe.", "The vaccine is safe.", False),
        ("The vaccine is safe for adults.", "The vaccine is safe.", False),
        ("Fear of the vaccine kills.", "The vaccine kills.", False),
        ("Myth: the vaccine causes autism.", "The vaccine causes autism.", False),
        ("The vaccine is ready, Trump says.", "The vaccine is ready.", False),
        ("If it is stored well, the vaccine works.", "The vaccine works.", False),
        ("The vaccine works?", "The vaccine works.", False),
        ("Pfizer beats Moderna.", "Moderna beats Pfizer.", False),
        ("Pfizer works, Sinovac fails.", "Pfizer fails.", False),
        ("It is 9.5% effective.", "It is 95% effective.", False),
        ("It cost 10,000 lives.", "It cost 10.", False),
        ("شایعه: واکسن نازایی می‌آورد.", "واکسن نازایی می‌آورد.", False),
        ("واکسن رسید، صف طولانی است.", "واکسن رسيد.", True),
    ],
)
def test_a_generated_sentence_must_be_said_by_a_tweet(tweet, written, faithful):
    found = sources(pl.Series([written]), pl.Series(["Nothing to see.", tweet]))
    assert found.to_list() == [1 if faithful else None]


CLOTS = pl.Series(
    [
        "Denmark pauses the vaccine after rare blood clots, and Norway does the same thing.",
        "Regulators review rare blood clots in young women.",
        "My cat slept on the sofa all day.",
        "Young women worry about blood clots after the pause.",
    ]
)


def test_what_a_generator_invents_is_dropped():
    invented = "Denmark bans the vaccine for all young women."
    faithful = "Denmark pauses the vaccine after rare blood clots."
    background = Background(CLOTS)
    found = candidates(CLOTS, background, lambda _: [f"{invented} {faithful}"])
    assert (found.generated, found.texts.to_list(), found.tweets) == (True, [faithful], [[0]])
    found = candidates(CLOTS, background, lambda _: [invented, ""])
    assert not found.generated
    assert found.texts.equals(candidates(CLOTS, background).texts)


def test_a_persian_summary_is_central_and_does_not_repeat_itself():
    texts = pl.Series(
        [
            "امروز هوای شهر ما خیلی خوب و آفتابی بود.",
            *(f"صف واکسن در مرکز بهداشت {city} خیلی طولانی بود." for city in ["قم", "یزد", "رشت"]),
            "سامانه نوبت واکسن از صبح خراب شده است.",
            "برای نوبت واکسن سامانه باز نمی‌شود و کسی پاسخ نمی‌دهد.",
        ]
    )
    found = candidates(texts, Background(pl.concat([texts, CLOTS])))
    best = found.tweets[Scorer.shipped().best(found.features)]
    assert len({1, 2, 3} & {*best}) == 1
    assert {4, 5} & {*best}
    assert best[0] != 0


def test_the_ranking_loss_is_the_papers():
    # In order of quality the scores are 0.2, 0.5, 0.1: (0.3 + 0.1) + (-0.1 + 0.2) + 0.
    loss, slopes = ranking_loss(np.array([0.1, 0.2, 0.5]), np.array([0.0, 0.9, 0.4]), margin=0.1)
    assert loss == pytest.approx(0.5)
    assert slopes.tolist() == [1, -2, 1]
    assert ranking_loss(np.array([0.0, 9.0]), np.array([0.3, 0.3]))[0] == 0


def test_the_ranking_loss_and_its_gradient_are_torchs():
    import torch

    rng = np.random.default_rng(0)
    scores, quality = rng.normal(size=9), rng.random(9)
    tensor = torch.tensor(scores, requires_grad=True)
    ranked = tensor[np.argsort(-quality)]
    expected = sum(
        torch.nn.MarginRankingLoss(0.1 * gap, reduction="sum")(
            ranked[:-gap], ranked[gap:], torch.ones(9 - gap)
        )
        for gap in range(1, 9)
    )
    expected.backward()
    loss, slopes = ranking_loss(scores, quality, margin=0.1)
    assert loss == pytest.approx(expected.item())
    assert slopes == pytest.approx(tensor.grad.numpy())


def test_training_finds_a_planted_preference():
    rng = np.random.default_rng(0)
    wanted = np.zeros(len(FEATURES))
    wanted[[0, -1]] = 1, -2
    examples = [Example(x, x @ wanted) for x in rng.normal(size=(60, 10, len(FEATURES)))]
    scorer = train(examples[:40], Scorer({}, 0))
    assert sum(e.kept_by(scorer) == e.quality.max() for e in examples[40:]) >= 17


def test_the_shipped_scorer_weighs_every_feature():
    assert tuple(Scorer.shipped().weights) == FEATURES


def test_rouge_weighs_stems_by_rarity():
    rarity = {"vaccin": 1.0, "clot": 3.0, "queu": 4.0}
    found = rouge(pl.Series(["Vaccines and queues", "the clot", "it is"]), "vaccine clots", rarity)
    assert found == pytest.approx([2 * 1 / (5 + 4), 2 * 3 / (3 + 4), 0])
