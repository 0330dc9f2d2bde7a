"""Texts with known subjects."""

import numpy as np
import polars as pl

SUBJECTS = {
    "symptoms": "fever headache arm chills fatigue rash nausea pain dizzy swollen sleep sore",
    "politics": "minister election parliament law vote mandate court protest party ban tax mayor",
    "supply": "shipment factory freezer truck order delay export stock airport batch cargo port",
    "faith": "church prayer god mosque priest blessing sin faith bible imam soul heaven",
    "school": "teacher pupil class exam lesson campus homework term desk tutor essay grade",
}
WORDS = {name: words.split() for name, words in SUBJECTS.items()}


def planted(each=80, seed=0):
    """Return `text`, `lang` and `subject`. Every text names the vaccine, and many covid."""
    random, rows = np.random.default_rng(seed), []
    for subject, words in WORDS.items():
        for number in range(each):
            own = " ".join(random.choice(words, 5, replace=False))
            covid = "covid" if number % 5 < 2 else ""
            rows.append((f"@someone_secret The {covid} vaccine: {own}", "en", subject))
    return pl.DataFrame(rows, ["text", "lang", "subject"], orient="row")


def english(*texts):
    return pl.DataFrame({"text": texts, "lang": "en"}, {"text": pl.String, "lang": pl.String})


def top_words(model, count=10):
    best = model.words.filter(pl.col("rank") <= count)
    return best.group_by("topic", maintain_order=True).agg("word")["word"].to_list()
