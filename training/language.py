"""Makes the language detector's table of words from the frequencies in wordfreq."""

import polars as pl
import wordfreq

from vaxgraph.nlp.language import WORD_POINTS
from vaxgraph.nlp.text import fold

CREDIT = (
    "Derived from wordfreq 3.1 by Robyn Speer, https://github.com/rspeer/wordfreq, CC BY-SA 4.0."
    " Its sources include Wikipedia, Google Books Ngrams, OpenSubtitles, ParaCrawl, the Leeds"
    " Internet Corpus and the freely available SUBTLEX lists by Marc Brysbaert and others."
)
# A tie goes to the earlier language. The codes are those that Twitter writes.
LANGUAGES = "en fa ar ur es pt fr de it nl id tl tr pl sv da no fi ro cs hu ca vi hi ru uk"
WORDFREQ_CODES = {"tl": "fil", "no": "nb"}
MOST_WORDS = 20_000
# A word that a list lacks is taken to occur at this Zipf value: 0.3 times in a million words.
FLOOR = 2.5
# These are the same in every language, but only some of the lists are recent enough to hold them.
SHARED = """covid corona coronavirus virus sars cov pfizer biontech moderna astra zeneca astrazeneca
johnson sputnik sinovac sinopharm novavax omicron delta mrna rt via amp"""
# What folding leaves of "it's" and "we'll", and "I'm" as it is often typed.
ENGLISH_CLITICS = ["s", "m", "d", "ll", "re", "ve", "im"]
# What wordfreq lacks: the vocabulary of the debate, and two languages often mixed with English.
ADDED = {
    "en": (
        4.0,
        """vaccine vaccines vaccinated vaccination vaccinations vaccinate unvaccinated vax vaxx
        vaxxed vaxed unvaxxed antivax antivaxx antivaxxer antivaxxers vaxxer vaxxers jab jabs jabbed
        booster boosters boosted pandemic plandemic measles autism mandates""",
    ),
    "fa": (4.5, "واکسن واکسیناسیون واکسینه کرونا فایزر مدرنا سینوفارم آسترازنکا اسپوتنیک زدم نزدم"),
    "ar": (4.5, "لقاح اللقاح تطعيم التطعيم كورونا فايزر الجرعة"),
    "es": (4.5, "vacuna vacunas vacunación vacunado vacunada vacunados vacúnate vacuné dosis"),
    "pt": (4.5, "vacina vacinas vacinação vacinado"),
    "fr": (4.5, "vaccin vaccins vacciné vaccinés vacciner"),
    "de": (4.5, "impfung impfen geimpft impfstoff impfpflicht"),
    "it": (4.5, "vaccino vaccini vaccinati vaccinato vaccinazione"),
    "id": (4.5, "vaksin vaksinasi divaksin"),
    "hi": (
        6.5,
        """hai hain nahi nahin nhi kya kyu kyun ka ki ke ko se mein aur bhi toh yeh ye woh kuch raha
        rahe rahi gaya gayi gya hoga hogi karo karna karne kar liye lagwa lagwao lagi abhi sab bhai
        aap hum kab kaise lekin wale wala sirf bahut tha diya apne aaj""",
    ),
    "sw": (
        6.5,
        """ya na wa kwa ni za katika cha kuwa hii hiyo sasa lakini kama watu chanjo dhidi sana leo
        kwamba hapa bado yake wote serikali kupata hakuna mimi sisi nini tu""",
    ),
}


def build() -> None:
    """Write the table of word points."""
    frames = [_frequencies(language) for language in LANGUAGES.split()]
    for language, (zipf, text) in ADDED.items():
        added = pl.DataFrame({"word": fold(pl.Series(text.split()))})
        frames.append(added.with_columns(language=pl.lit(language), zipf=pl.lit(zipf)))
    clitics = pl.DataFrame({"word": ENGLISH_CLITICS})
    frames.append(clitics.with_columns(language=pl.lit("en"), zipf=pl.lit(6.5)))
    points = ((pl.col("zipf") - FLOOR) * 10).round().cast(pl.UInt8)
    table = (
        pl.concat(frames)
        .filter(~pl.col("word").is_in(SHARED.split()))
        .with_columns(points)
        .pivot("language", index="word", values="zipf", aggregate_function="max")
        .fill_null(0)
        .sort("word")
    )
    table.write_parquet(WORD_POINTS, compression_level=19, metadata={"credit": CREDIT})


def _frequencies(language: str) -> pl.DataFrame:
    shares = wordfreq.get_frequency_dict(WORDFREQ_CODES.get(language, language), "small")
    return (
        pl.DataFrame({"word": fold(pl.Series(list(shares))), "share": list(shares.values())})
        .filter(pl.col("word").str.contains(r"^[\p{L}\p{M}]+$"))
        # Stray letters and quoted foreign words say nothing about a language.
        .filter((pl.col("word").str.len_chars() > 1) | (pl.col("share") > 2e-3))
        .group_by("word", maintain_order=True)
        .agg(pl.col("share").sum())
        .head(MOST_WORDS)
        .select("word", language=pl.lit(language), zipf=pl.col("share").log10() + 9)
    )
