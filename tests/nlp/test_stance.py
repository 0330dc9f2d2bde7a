import json
import pickle
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from training import cards, datasets
from vaxgraph.nlp.stance import DEFAULT_MODEL, default_model
from vaxgraph.nlp.stance.features import featurise
from vaxgraph.nlp.stance.shipped import CARD
from vaxgraph.nlp.text import fold

PLAIN = {
    ("en", "anti"): """
        I will never take this poison vaccine
        Vaccines cause autism and they are hiding it
        This experimental jab is killing people
        No to vaccine mandates. My body, my choice
        I don't trust the vaccine, it was rushed
        Big pharma only wants profit from these dangerous vaccines
        The vaccine doesn't work and I refuse to get it
        My friend was injured by the vaccine. Do not take it
        Why would I need a vaccine for a virus with a 99% survival rate?
        Bill Gates can keep his toxic vaccine
        You can't force me to inject an untested vaccine
        So many deaths and adverse reactions from these vaccines""",
    ("en", "neutral"): """
        Ministry to hold a briefing on vaccines on Tuesday https://t.co/x
        Pfizer shares fall ahead of vaccine report https://t.co/x
        Russia says it will begin vaccine talks with India https://t.co/x
        Does anyone know when the vaccine briefing starts?
        EU regulator to review vaccine application next week https://t.co/x
        Governor answers questions on vaccine distribution plan https://t.co/x
        Which company makes that vaccine?
        Poll: will you take a coronavirus vaccine? https://t.co/x
        Stocks and oil move on vaccine news https://t.co/x
        Trump and Biden discuss the vaccine timeline in debate
        China begins phase 2 trial of coronavirus vaccine https://t.co/x
        County updates its vaccine figures https://t.co/x""",
    ("en", "pro"): """
        Just got my second dose and I feel so grateful!
        Vaccines save lives. Please get vaccinated
        So happy that my mom finally got her vaccine today
        The vaccine is safe and effective. Get your shot!
        I can't wait to get the vaccine
        Thank you to the scientists who gave us this amazing vaccine
        Protect your family and get your booster today
        Anti-vaxxers are idiots who put us all at risk
        Fully vaccinated and proud of it 💉
        Great news! The vaccine gives us hope
        Vaccinate your kids, people
        Booked my vaccine appointment, so excited!""",
    ("fa", "anti"): """
        من این واکسن سمی را هرگز نمی‌زنم
        واکسن اجباری جنایت است
        واکسن باعث سکته و مرگ جوانان شده
        به این واکسن‌ها هیچ اعتمادی ندارم
        ما موش آزمایشگاهی شما نیستیم، واکسن نمی‌زنیم
        واکسن توطئه بیل گیتس برای کاهش جمعیت است
        از وقتی واکسن زدم مریضم و پشیمانم
        نگذارید به بچه‌هایتان واکسن تزریق کنند
        واکسن فقط برای سود مافیای داروست
        واکسن هیچ اثری ندارد و دروغ است
        عوارض واکسن را از مردم پنهان می‌کنند
        بدن من به واکسن نیازی ندارد""",
    ("fa", "neutral"): """
        وزارت بهداشت آمار واکسیناسیون را اعلام کرد
        کسی می‌داند مرکز واکسیناسیون کجاست؟
        محموله واکسن وارد کشور شد
        فاصله بین دو دوز چقدر است؟
        نشست خبری درباره واکسن فردا برگزار می‌شود
        شما کدام واکسن را زدید؟
        سهام شرکت فایزر تغییر کرد
        کارت واکسن را از کدام سایت بگیرم؟
        رئیس سازمان غذا و دارو درباره واکسن توضیح داد
        ساعت کار مراکز واکسیناسیون تغییر کرد
        گزارش تازه درباره واکسن منتشر شد
        فرق این دو واکسن چیست؟""",
    ("fa", "pro"): """
        بالاخره واکسن زدم و خیلی خوشحالم
        لطفا همه واکسن بزنید
        واکسن جان آدم‌ها را نجات می‌دهد
        خدا را شکر مادرم واکسن زد
        برای مردم واکسن بخرید
        ممنوع کردن واکسن هزاران نفر را کشت
        کاش زودتر نوبت واکسن من برسد
        ممنون از کادر درمان، دوز دوم را هم زدم
        از واکسن نترسید، ایمن و موثر است
        ضد واکسن‌ها جان بقیه را به خطر می‌اندازند
        واکسن حق همه مردم است
        به لطف واکسن کرونا را سبک گرفتم""",
}
SENTENCES = {key: [x.strip() for x in text.strip().splitlines()] for key, text in PLAIN.items()}
EXAMPLES = [(text, lang) for (lang, _), texts in SENTENCES.items() for text in texts]


def predict(rows, model=None):
    frame = pl.DataFrame(rows, {"text": pl.String, "lang": pl.String}, orient="row")
    return (model or default_model()).predict(frame.with_columns(folded=fold(frame["text"])))


@pytest.mark.parametrize(("lang", "stance"), SENTENCES)
def test_plain_sentences(lang, stance):
    found = predict([(text, lang) for text in SENTENCES[lang, stance]])
    assert (found["stance"] == stance).sum() >= 9
    assert found.drop("stance").sum_horizontal().to_list() == pytest.approx([1] * 12, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("Vaccines are safe", "pro"),
        ("Vaccines are not safe", "anti"),
        ("Vaccines work", "pro"),
        ("Vaccines don't work", "anti"),
        ("I trust the Pfizer vaccine", "pro"),
        ("I don't trust the Pfizer vaccine", "anti"),
        ("Got vaccinated", "pro"),
    ],
)
def test_the_shortest_statements(text, stance):
    assert predict([(text, "en")])["stance"].item() == stance


def test_a_negation_reaches_three_words_and_no_other_text():
    texts = pl.Series(["a b c d", "never a b c d", "not", "a b c d"])
    features = featurise(texts, fold(texts))
    plain, negated, _, last = (features.gram_slot[features.gram_text == i] for i in range(4))
    assert (plain[:4] == negated[1:5]).tolist() == [False, False, False, True]
    assert plain.tolist() == last.tolist()


def test_other_languages_and_texts_without_words_stay_unlabelled():
    rows = [("vacuna", "es"), ("vaccine", None), (None, "en"), ("", "fa"), ("@a http://b.c", "en")]
    assert predict(rows).rows() == [(None,) * 4] * 5
    assert "not trained for 'es'" in default_model().describe_accuracy("es")


@given(st.lists(st.sampled_from(EXAMPLES) | st.tuples(st.text(), st.just("en")), max_size=5))
def test_a_result_does_not_depend_on_the_batch(rows):
    together = predict(rows)
    assert together.schema == {"stance": pl.String} | dict.fromkeys(
        ["p_anti", "p_neutral", "p_pro"], pl.Float32
    )
    assert together.rows() == [predict([row]).row(0) for row in rows]


def test_a_used_model_pickles_without_its_weights():
    model = default_model()
    expected = predict(EXAMPLES, model)
    pickled = pickle.dumps(model)
    assert len(pickled) < 5000
    assert predict(EXAMPLES, pickle.loads(pickled)).equals(expected)


def test_ngrams_are_those_of_the_text():
    texts = pl.Series(["ab cde ab", "ab cde"])
    features = featurise(texts, fold(texts))
    first, second = (features.gram_slot[features.gram_text == i].tolist() for i in (0, 1))
    assert (len(first), len(set(first))) == (5, 4)
    assert set(second) < set(first)
    # " ab " has 3 + 2 + 1 runs of two to five characters, and " cde " 4 + 3 + 2 + 1.
    assert len(set(features.piece_slot)) == 6 + 10


def test_a_batch_of_many_lengths_gives_each_text_its_own_result():
    rows = [
        (" ".join([text] * (1 + number % 17)), lang)
        for number, (text, lang) in enumerate(EXAMPLES * 7)
    ]
    together = predict(rows)
    assert together.reverse().equals(predict(rows[::-1]))
    assert together[::50].rows() == [predict([row]).row(0) for row in rows[::50]]


def test_the_shipped_models_are_under_40_megabytes():
    files = [path for path in DEFAULT_MODEL.parents[1].rglob("*") if path.suffix != ".pyc"]
    assert 5e6 < sum(path.stat().st_size for path in files) < 40e6


def test_the_stated_accuracy_is_what_the_model_scores(shared_data):
    model, card = default_model(), json.loads((DEFAULT_MODEL / CARD).read_text())
    held_out = {"en": datasets.poddar(shared_data)[1], "fa": datasets.persian_check(shared_data)}
    for lang in model.languages:
        figures = cards.stance_figures(model, held_out[lang].with_columns(lang=pl.lit(lang)))
        assert figures in card["languages"][lang]["tests"].values()
        assert f"macro-F1 {figures['macro_f1']:.2f}" in model.describe_accuracy(lang)


def test_the_base_in_a_users_stored_model_reads_texts_as_it_did():
    base = default_model(Path(__file__).parents[1] / "models/stored/base")
    found = predict(
        [
            (text, "en")
            for text in [
                "@a I don't trust #BigPharma, sooo no! https://t.co/x",
                "واكسن\u200cها را نمی زنم؟ 💉",
            ]
        ],
        base,
    )
    assert found["p_anti"].to_list() == pytest.approx([0.57606, 0.32572], abs=1e-4)
