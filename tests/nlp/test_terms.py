import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.terms import TermGroups
from vaxgraph.nlp.text import fold


def matches(terms, text):
    return TermGroups({"group": terms}).match(fold(pl.Series([text]))).to_list() == [["group"]]


@pytest.mark.parametrize(
    ("term", "found", "missed"),
    [
        ("jab", "My JAB!", "jabber"),
        ("jab*", "jabbed", "punjab"),
        ("*jab", "#covidjab", "jabbed"),
        ("*vaccin*", "unvaccinated", "@vaccine"),
        ("side effect", "a side-effect", "effect on my side"),
        ("side effect*", "#sideeffects", "inside effects"),
        ("side effect", "#SideEffect", "side, no effect"),
        ("biontech", "#BioNTech", "bio n tech"),
        ("#GetVaccinated", "get vaccinated", "vaccinated"),
        ("Don't", "i dont", "don"),
        ("5G", "#5g", "5 go"),
        ("💉", "done💉", "done"),
        ("واكسن", "واکسنشون", "واکس"),
        ("مرد", "او مرد", "مردم"),
        ("بی\u200cاثر", "بی اثر", "اثر"),
        ("بی اثر", "بی\u200cاثر", "اثر"),
    ],
)
def test_syntax(term, found, missed):
    assert matches([term], found)
    assert not matches([term], missed)


@pytest.mark.parametrize("gap", ["", " ", "\u200c"])
@pytest.mark.parametrize(
    ("word", "suffix"),
    [("سم", "ها"), ("دارو", "های"), ("بچه", "هایمان"), ("خانواده", "ام"), ("خطرناک", "ترین")],
)
def test_a_persian_suffix_matches_however_it_is_attached(word, suffix, gap):
    assert matches([word], f"این {word}{gap}{suffix} را ببین")
    assert matches([f"{word}{gap}{suffix}"], f"{word}\u200c{suffix}")


def test_groups_come_once_each_in_file_order():
    groups = TermGroups({"z": ["two", "one"], "empty": [], "a": ["one"]})
    found = groups.match(fold(pl.Series(["one two one", "two", "three", "", None])))
    assert groups.names == ("z", "empty", "a")
    assert found.to_list() == [["z", "a"], ["z"], [], [], []]


def test_an_exclusion_rules_out_its_own_group_only():
    groups = TermGroups({"brand": ["astra", "-ad astra"], "any": ["astra"]})
    found = groups.match(fold(pl.Series(["Ad astra!", "had astra"])))
    assert found.to_list() == [["any"], ["brand", "any"]]


@pytest.mark.parametrize("term", ["", "*", "-", "@pfizer", "va*ine", "vax.*", "a|b", r"\bvax"])
def test_what_is_not_a_term_is_refused(term):
    with pytest.raises(InputError, match="under 'group' is not a term"):
        TermGroups({"group": [term]})


WORD = st.from_regex("[ab]{1,2}c?", fullmatch=True)


@given(
    st.lists(st.tuples(st.booleans(), WORD, st.booleans()), max_size=5),
    st.lists(st.lists(WORD, max_size=5).map(" ".join), max_size=8),
)
def test_matches_equal_those_of_regular_expressions(terms, texts):
    groups = {str(i): ["*" * a + word + "*" * b] for i, (a, word, b) in enumerate(terms)}
    patterns = [r"\b" * (not a) + word + r"\b" * (not b) for a, word, b in terms]
    expected = [[str(i) for i, p in enumerate(patterns) if re.search(p, text)] for text in texts]
    assert TermGroups(groups).match(pl.Series(texts, dtype=pl.String)).to_list() == expected
