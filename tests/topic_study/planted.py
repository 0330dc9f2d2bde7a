"""Tweets on five planted subjects. Three are about vaccines, and some of those lack a keyword."""

import random
import shutil
from collections import Counter
from datetime import date, timedelta

from tests.kit import records, tweet
from vaxgraph import Study

WORDS = {
    "arm": "sore arm fever chill headache ache tired muscle swelling nausea rash dizzy",
    "queue": "clinic queue appointment slot nurse pharmacy ticket website portal desk tent form",
    "trial": "trial data study efficacy placebo volunteer journal paper phase antibody lab sample",
    "football": "goal striker league referee stadium penalty keeper coach derby pitch score fan",
    "cooking": "garlic onion soup oven butter flour recipe pepper bread pasta sauce cheese",
}
ON_VACCINES = ("arm", "queue", "trial")
BRANDS = ["", "", "pfizer", "pfizer", "pfizer", "moderna", "moderna", "pfizer moderna"]


def planted_tweets(count, seed=0):
    """Rows to load, each with its `subject`, which the study ignores."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        subject = list(WORDS)[number % len(WORDS)]
        words = rng.sample(WORDS[subject].split(), 6)
        keyword = subject in ON_VACCINES and rng.random() < 0.8
        if keyword:
            words += ["vaccine", "covaxin" if rng.random() < 0.02 else rng.choice(BRANDS)]
        retweet, other = rng.random() < 0.1, f"@user{rng.randrange(25)}"
        start = f"RT {other}:" if retweet else other
        when = str(date(2021, 1, 1) + timedelta(rng.randrange(90)))
        stance = rng.choice(["anti", "neutral", "pro"])
        row = tweet(f"user{rng.randrange(25)}", " ".join([start, *words]), when, stance=stance)
        rows.append(row | {"subject": subject, "keyword": keyword, "original": not retweet})
    return rows


def subjects(listed):
    """For each subject, the listed topic that is made of its words."""
    found = {}
    for row in records(listed):
        votes = Counter(s for word in row["words"][:6] for s in WORDS if word in WORDS[s].split())
        found[votes.most_common(1)[0][0]] = row["topic"]
    return found


def copy_of(study, folder):
    return Study(shutil.copytree(study.path, folder / "study"))
