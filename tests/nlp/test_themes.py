import pickle

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.text import fold
from vaxgraph.nlp.themes import DEFAULT_THEMES, load_themes

SHARED = {
    "side_effects": ("She had blood clots", "عوارضش زیاد بود"),
    "pharmaceuticals": ("#AstraZeneca again", "سینوفارم آوردن"),
    "politics_and_government": ("Ask the government", "وزارت بهداشت گفت"),
    "ingredients": ("It has aluminium", "توش جیوه داره"),
    "research_trials": ("Phase 3 is over", "کارآزمایی بالینی"),
    "religion": ("Is it halal?", "فتوای مراجع"),
    "disease_prevalence": ("A new variant", "سویه جدید"),
    "family": ("Took grandma along", "با مادرم رفتم"),
    "foreign_countries": ("Look at Israel", "تو آلمان"),
    "influential_people": ("Fauci said so", "بیل گیتس گفته"),
    "alternatives": ("Ivermectin for me", "طب سنتی"),
    "medics_and_hospitals": ("The nurses came", "کادر درمان"),
}
ANTI = {
    "ineffectiveness_and_hesitancy": ("It doesn't work", "من نمی‌زنم"),
    "lockdown_denial": ("#Plandemic", "کرونا دروغه"),
    "mandatory_vaccination": ("No mandates", "واکسن اجباری"),
}
PRO = {
    "safety_and_sufficiency": ("#VaccinesWork", "واکسن بی‌خطره"),
    "pandemic_confirmation": ("Covid is real", "جدی بگیرید"),
    "hope_and_envy": ("Can’t wait", "خوش به حالشون"),
    "availability": ("No appointments left", "#واکسن_بخرید"),
}


def match(themes, texts, stances):
    folded = fold(pl.Series(texts, dtype=pl.String))
    found = themes.match(folded, pl.Series(stances, dtype=pl.String))
    assert found.dtype == pl.List(pl.String)
    return found.to_list()


@pytest.fixture(scope="module")
def themes():
    return load_themes(DEFAULT_THEMES)


@pytest.fixture
def own(tmp_path):
    def load(content):
        path = tmp_path / "themes.toml"
        path.write_text(content, encoding="utf-8")
        return load_themes(path)

    return load


def test_each_stance_has_the_themes_of_the_persian_study(themes):
    assert themes.names == (*SHARED, *ANTI, *PRO)
    assert themes.for_stance("anti") == (*SHARED, *ANTI)
    assert themes.for_stance("pro") == (*SHARED, *PRO)
    assert themes.for_stance("neutral") == themes.for_stance(None) == tuple(SHARED)


@pytest.mark.parametrize(
    ("examples", "allowed"),
    [(SHARED, {"anti", "pro", "neutral", None}), (ANTI, {"anti"}), (PRO, {"pro"})],
)
@pytest.mark.parametrize("stance", ["anti", "pro", "neutral", None])
def test_a_theme_is_found_in_both_languages_for_its_stances_only(themes, examples, allowed, stance):
    for name, texts in examples.items():
        expected = [name] if stance in allowed else []
        assert match(themes, texts, [stance] * 2) == [expected] * 2


def test_a_plural_is_found_joined_spaced_and_with_a_half_space(themes):
    plurals = ["بیمارستانها", "بیمارستان ها", "بیمارستان\u200cها"]
    assert match(themes, plurals, [None] * 3) == [["medics_and_hospitals"]] * 3


@pytest.mark.parametrize("stance", ["anti", "pro"])
def test_naming_the_vaccine_is_no_theme(themes, stance):
    texts = ["Get covid vaccine doses, @nurse", "واکسن کرونا برای مردم", "", None]
    assert match(themes, texts, [stance] * 4) == [[]] * 4


_TEXTS = [text for texts in (SHARED | ANTI | PRO).values() for text in texts]
_TWEETS = st.tuples(
    st.lists(st.sampled_from(_TEXTS), max_size=4).map(" ".join),
    st.sampled_from(["anti", "neutral", "pro", None]),
)


@given(st.lists(_TWEETS, max_size=4))
def test_themes_do_not_depend_on_the_batch(themes, tweets):
    together = match(themes, [text for text, _ in tweets], [stance for _, stance in tweets])
    assert together == [match(themes, [text], [stance])[0] for text, stance in tweets]


def test_a_users_themes_replace_ours_and_can_be_sent_to_another_process(own):
    edited = own('[cost]\napplies_to = "pro"\nterms = ["price*"]\n')
    copy = pickle.loads(pickle.dumps(edited))
    assert match(copy, ["Pfizer's prices"] * 2, ["pro", "anti"]) == [["cost"], []]


def test_a_file_without_themes_finds_none(own):
    assert match(own("# None wanted.\n"), ["My mother"], ["pro"]) == [[]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[cost\n", "not valid TOML"),
        ('cost = ["price"]\n', r"heading \[cost\]"),
        ('["My Theme"]\napplies_to = "both"\nterms = ["a"]\n', "cannot name a theme"),
        ('[cost]\nterms = ["price"]\n', "applies_to"),
        ('[cost]\napplies_to = "both"\nterms = []\nterm = ["price"]\n', "just these two"),
        ('[cost]\napplies_to = "neutral"\nterms = ["price"]\n', "applies to 'neutral'"),
        ('[cost]\napplies_to = ["anti"]\nterms = ["price"]\n', "Set applies_to"),
        ('[cost]\napplies_to = "both"\nterms = "price"\n', "list of quoted terms"),
        ('[cost]\napplies_to = "both"\nterms = ["price|fee"]\n', "not a term"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(own, content, message):
    with pytest.raises(InputError, match=message) as error:
        own(content)
    assert "themes.toml" in str(error.value)
