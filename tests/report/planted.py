"""A small study in which every figure has data, and whose numbers are known by construction."""

import csv
import html
import io
import json
import re
from datetime import date, timedelta

from tests.kit import load, tweet, write_csv
from vaxgraph import Study

FIRST, DAYS, SPLIT = date(2021, 1, 1), 60, "2021-02-01"
ANGRY_DAY = 45
SERIES_FILE = "Zarathustra cases.csv"
MARKUP = '</script><img src=x onerror="window.hacked=1"><b>%{x}&amp;'
FORMULA = '=HYPERLINK("x")'
CYPHER = "'}) DETACH DELETE n //\x07\u202e"
PERSIAN = "سلامت_ایران"
# Everyone addresses these. The others, `QUIET`, are too many for all to be influencers.
HUBS = ["first_voice", MARKUP.lower(), PERSIAN, FORMULA.lower(), CYPHER.lower()]
QUIET = [f"{a}{b}quist" for a in "bcdfghjklm" for b in "aeiouy"]
SAYINGS = {
    "anti": ["poison danger needle", "mandate freedom government", "injury lawsuit secret"],
    "neutral": ["clinic schedule opens", "county update numbers", "shipment arrives warehouse"],
    "pro": ["grateful science hope", "family protected relief", "booster wonderful nurses"],
}
IN_PERSIAN = ["می‌ترسم عوارض خطرناک", "آمریکا تحریم دولت", "مادرم بیمارستان پرستار"]


def user_id(handle):
    return f"77{(HUBS + QUIET).index(handle):06}55"


def rows():
    """Twenty tweets a day: 16 about vaccines, of which 4 are anti, 4 neutral and 8 pro."""
    for number in range(DAYS * 20):
        day, slot = divmod(number, 20)
        turn, when = number // 20 + slot // 4, f"{FIRST + timedelta(day)} 12:34:56"
        stance = ["anti", "neutral", "pro", "pro"][slot % 4]
        author = QUIET[(number * 4 // 20 + slot // 4) % 15 * 4 + slot % 4]
        hub = HUBS[(day + slot) % 7 % 5]
        fields = {"user_id": user_id(author), "in_reply_to_screen_name": hub}
        fields["in_reply_to_user_id"] = user_id(hub)
        mood = "furious outrage hate" if day == ANGRY_DAY else ["good", "nice", "sad"][turn % 3]
        # Many write one user's handle and surname as plain words.
        more = f"{mood} {QUIET[-1]} {'Vandermolen' * (turn % 3 == 0)} https://t.co/zq{number}"
        more += f" #tag{MARKUP[:9]} {'lmnopqr'[number % 7]}oo{'abcdefghijk'[number % 11]}"
        text = f"vaccine {SAYINGS[stance][turn % 3]} {'pfizer' * (day % 2)} {more}"
        if slot >= 16:
            text = f"weather {number}"
        elif slot >= 12:
            text, fields["lang"] = f"واکسن {IN_PERSIAN[turn % 3]} {number}", "fa"
        yield tweet(author, text, when, stance=stance, **fields)


def plant(folder):
    study = Study(folder / "study")
    study.init()
    brands = f'[brands]\n{json.dumps(MARKUP)} = ["pfizer"]\n{json.dumps(FORMULA)} = ["pfizer"]\n'
    (study.path / "brands.toml").write_text(brands, "utf-8")
    load(study, list(rows()))
    users = [
        {"handle": handle, "user_id": user_id(handle), "camp": [MARKUP, "دولتی"][number % 2]}
        for number, handle in enumerate(QUIET)
    ]
    users[-1]["name"] = "Quirin Vandermolen"
    study.ingest(write_csv(folder / "Zarathustra users.csv", users))
    weeks = [{"date": FIRST + timedelta(7 * n + 6), MARKUP: 70 * (n % 4)} for n in range(8)]
    write_csv(folder / SERIES_FILE, weeks)
    study.topics_fit("lda", topics=3, lang="en")
    study.topics_rename(0, MARKUP)
    study.topics_rename(1, "ترس از عوارض")
    return study


class Page:
    """What a written page holds."""

    def __init__(self, path):
        text = path.read_text("utf-8")
        # All but the two scripts, which hold nothing of the study.
        self.source = text[: text.index("<script>")]
        data = json.loads(re.search(r'id="data">(.*?)</script>', self.source)[1])
        self.pictures, self.sheets = data["pictures"], data["sheets"]
        body = self.source[self.source.index("<header>") : self.source.index("<footer>")]
        self.text = " ".join(html.unescape(re.sub("<.*?>", "", body)).split())
        self.findings = self.text.split("Findings")[2].split("The charts need")[0]

    def rows(self, name):
        return list(csv.DictReader(io.StringIO(self.sheets[name].removeprefix("\ufeff"))))

    def column(self, name, column):
        return [float(row[column]) if row[column] else None for row in self.rows(name)]

    def traces(self, name):
        return {trace.get("name"): trace for trace in self.pictures[name]["data"]}
