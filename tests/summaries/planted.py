"""Tweets on three subjects, one for each factor, in January and March."""

import random

from tests.kit import records, tweet

WORDS = {
    "vaccine": "fever headache rash nausea efficacy antibodies trial placebo immunity clots",
    "health-system": "clinic appointment pharmacy governor shipment county minister supply budget",
    "personal": "mother sister friend church neighbour wedding holiday grandfather prayer cousin",
}
# With more words of its own, it would be a fourth subject.
ASIDE = "My lunch was not much more than a sandwich."


def planted_tweets(count=330):
    rng, rows = random.Random(0), []
    for number in range(count):
        subject = rng.choices(list(WORDS), [3, 2, 1.5])[0]
        brands = rng.choice([[], ["pfizer"], ["pfizer"], ["moderna"], ["pfizer", "moderna"]])
        words = [*rng.sample(WORDS[subject].split(), 6), "and the", *brands, "vaccine"]
        sentence = " ".join(words).capitalize() + "."
        aside = ASIDE if number % 50 == 0 else f"Go and ask @user{number % 7} all about it."
        month = rng.choice(["2021-01", "2021-03"])
        text = f"@user{number % 5} {sentence} {aside} https://t.co/{number}"
        row = tweet(f"user{number % 20}", text, f"{month}-{rng.randrange(10, 28)}")
        rows.append(row | {"subject": subject, "names": brands, "in_month": month})
    return rows


def topics_by_subject(study, **part):
    found = {
        subject: row["topic"]
        for row in records(study.topics_list(**part))
        for subject, words in WORDS.items()
        if {*row["words"][:4]} <= {*words.split(), "pfizer", "moderna", "antibody", "clot"}
    }
    assert len(found) == len(WORDS)
    return found
