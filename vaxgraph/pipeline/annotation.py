"""The second and third stages: which tweets are relevant, and what those say.

Each gives new columns for the tweets that it is handed, in their order.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.result import Result
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.ingest import known_stances, language_codes
from vaxgraph.nlp import annotators, concerns
from vaxgraph.nlp.stance import StanceModel
from vaxgraph.pipeline.files import file_digest, fingerprint
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.memo import memoised
from vaxgraph.pipeline.models import active_model
from vaxgraph.pipeline.topic_assignment import Adoption
from vaxgraph.pipeline.topic_store import TopicStore
from vaxgraph.pipeline.versions import code_version
from vaxgraph.queries.context import Labelling
from vaxgraph.queries.stance import describe_labels

_Step = Callable[[pl.DataFrame], pl.DataFrame]


@dataclass(frozen=True)
class Annotator:
    """A study's word lists and model. Without a `cache`, nothing is written."""

    keywords: Path
    brands: Path
    themes: Path
    lexicon: Path | None
    model: StanceModel
    cache: Path | None
    adoption: Adoption | None = None

    @classmethod
    def of(cls, folder: StudyFolder, *, cached: bool = True) -> "Annotator":
        name = folder.settings().lexicon if folder.exists() else ""
        lexicon = folder.path / name if name else None
        if lexicon and not lexicon.is_file():
            raise InputError(f"There is no lexicon {lexicon}. Correct {folder.settings_file}.")
        lists = (folder.keywords_file, folder.brands_file, folder.themes_file)
        keywords, brands, themes = map(folder.word_list, lists)
        cache = folder.cache if cached else None
        adoption = Adoption.of(TopicStore(folder.topics))
        return cls(keywords, brands, themes, lexicon, active_model(folder), cache, adoption)

    @cached_property
    def versions(self) -> dict[str, str]:
        """For each step, a name that changes whenever its output could."""
        lexicon = self.lexicon and file_digest(self.lexicon)
        inputs = {
            "language": None,
            "keywords": file_digest(self.keywords),
            "stance": self.model.fingerprint,
            "concerns": None,
            "content": (file_digest(self.brands), file_digest(self.themes), lexicon),
        }
        code = code_version("nlp")
        steps = {step: f"{step}-{fingerprint(code, value)}" for step, value in inputs.items()}
        return steps | ({"adopted": self.adoption.version} if self.adoption else {})

    @cached_property
    def _screening(self) -> annotators.Screening:
        return annotators.Screening(self.keywords)

    @cached_property
    def _content(self) -> annotators.Content:
        return annotators.Content(self.brands, self.themes, self.lexicon)

    def check(self) -> None:
        """Fail on a broken word list before anything is stored."""
        _ = self._screening, self._content

    def labelling(self) -> Labelling:
        model = self.model
        return Labelling(
            model=model.name,
            accuracy={lang: model.describe_accuracy(lang) for lang in model.languages},
            keywords=list(self._screening.keywords.names),
            brands=list(self._content.brands.names),
            themes={stance: list(self._content.themes.for_stance(stance)) for stance in STANCES},
            concerns=concerns.describe_accuracy(),
        )

    def relevance(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """From text, file_lang, collected and on_subject."""
        texts, unknown = tweets.select("text"), tweets["file_lang"].is_null()
        detected = self._run(
            "language", "Detecting languages", texts.filter(unknown), annotators.language
        )
        screened = self._run(
            "keywords", "Matching keywords", tweets.select("text", "on_subject"), self._screening
        )
        rule = (
            pl.when(~tweets["collected"])
            .then(None)
            .when(pl.col("keywords").list.len() > 0)
            .then(pl.lit("keyword"))
            .when(tweets["on_subject"])
            .then(pl.lit("collection"))
        )
        screened = screened.with_columns(
            lang=tweets["file_lang"].fill_null(_spread(detected, unknown)["lang"]),
            relevant=rule.is_not_null(),
            relevant_by=rule,
        )
        if self.adoption is None:
            return screened
        texts = texts.with_columns(screened["lang"])
        admitted = self.adoption.admits(
            texts, tweets["collected"] & ~screened["relevant"], self.cache
        )
        more = texts.filter(admitted).select("text", on_subject=True)
        folded = self._run("keywords", "Matching keywords", more, self._screening)
        return screened.with_columns(
            pl.col("folded").fill_null(_spread(folded, admitted)["folded"]),
            pl.col("relevant") | admitted,
            relevant_by=pl.when(admitted).then(pl.lit("topic")).otherwise("relevant_by"),
        )

    def annotations(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """From text, folded, lang, own_stance and relevant. Only relevant tweets are annotated."""
        texts = tweets.filter("relevant").select("text", "folded", "lang", "own_stance")
        stance = annotators.Stance(self.model)
        guessed = self._run("stance", "Labelling stance", texts.drop("own_stance"), stance)
        texts = texts.select(
            "text", "folded", "lang", stance=pl.coalesce("own_stance", guessed["model_stance"])
        )
        content = self._run(
            "content", "Finding emotion and themes", texts.drop("text"), self._content
        ).hstack(self._concerns(texts, texts["stance"].eq_missing("anti")))
        own, model = pl.lit(tweets["own_stance"]), pl.col("model_stance")
        return _spread(guessed.hstack(content), tweets["relevant"]).with_columns(
            stance=pl.coalesce(own, model),
            stance_source=pl.when(own.is_not_null())
            .then(pl.lit("user"))
            .when(model.is_not_null())
            .then(pl.lit("model")),
        )

    def classify(self, table: pl.DataFrame) -> Result:
        """Annotate each row of a table with a `text` column, relevant or not."""
        named = {name.lower(): name for name in table.columns}
        lang = named.get("lang") or named.get("language")
        rows = table.select(
            pl.col("text").cast(pl.String).fill_null(""),
            file_lang=language_codes(pl.col(lang).cast(pl.String))
            if lang
            else pl.lit(None, pl.String),
            collected=True,
            on_subject=True,
        )
        screened = self.relevance(rows)
        found = screened.select("lang", relevant=pl.col("relevant_by") == "keyword")
        if self.adoption:
            texts = rows.select("text", found["lang"])
            admitted = self.adoption.admits(texts, ~found["relevant"], self.cache)
            found = found.with_columns(pl.col("relevant") | admitted)
        said = self.annotations(
            screened.with_columns(rows["text"], own_stance=pl.lit(None, pl.String))
        )
        if stance := named.get("stance"):
            # The model need not agree with the file that a tweet is anti, to read its reasons.
            own_labels = known_stances(table[stance].cast(pl.String).str.strip_chars())
            missed = own_labels.eq_missing("anti") & said["concerns"].is_null()
            more = self._concerns(screened.with_columns(rows["text"]), missed)
            said = said.with_columns(pl.col("concerns").fill_null(more["concerns"]))
        counts = found.with_columns(source=said["stance_source"], tweets=1)
        added = found.hstack(
            said.select("stance", pl.exclude("stance", "stance_source", "model_stance", "one_word"))
        )
        # The file's own columns stay, so that its labels can be compared with the model's.
        own = table
        for name in set(table.columns) & set(added.columns):
            free = (f"{'file_' * n}{name}" for n in count(1))
            own = own.rename({name: next(new for new in free if new not in own)})
        labelling = self.labelling()
        notes = [labelling.concerns] if said["concerns"].count() else []
        notes += [self.adoption.note] if self.adoption else []
        return Result(own.hstack(added), (*describe_labels(labelling, counts), *notes))

    def _concerns(self, texts: pl.DataFrame, anti: pl.Series) -> pl.DataFrame:
        chosen = anti & texts["lang"].eq_missing(concerns.LANGUAGE)
        rows = texts.filter(chosen).select("text", "folded")
        return _spread(self._run("concerns", "Finding concerns", rows, annotators.concerns), chosen)

    def _run(self, step: str, description: str, rows: pl.DataFrame, work: _Step) -> pl.DataFrame:
        folder = self.cache and self.cache / self.versions[step]
        heavy = step == "stance" and self.model.slow
        return memoised(folder, description, rows, work, heavy)


def repeated_texts(tweets: pl.LazyFrame) -> pl.DataFrame:
    """True for a relevant tweet whose text an earlier one has."""
    rows = tweets.select("relevant", "created_at", "id", text="text_hash").with_row_index()
    later = (
        rows.filter("relevant")
        .collect()
        .filter(pl.col("text").is_duplicated())
        .sort("created_at", "id")
        .filter(~pl.col("text").is_first_distinct())
    )
    return rows.select(repeated_text=pl.col("index").is_in(later["index"].implode())).collect()


def _spread(values: pl.DataFrame, chosen: pl.Series) -> pl.DataFrame:
    """Put rows back at the chosen places, with nulls between."""
    places = pl.select(pl.when(chosen).then(pl.lit(chosen).cum_sum().cast(pl.Int64) - 1))
    return values.select(pl.all().gather(places.to_series()))
