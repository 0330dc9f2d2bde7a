"""Having a sample labelled by a language model that the user names."""

import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

import polars as pl

from vaxgraph.core.errors import BusyError, InputError, require_positive
from vaxgraph.core.progress import progress
from vaxgraph.core.result import Result
from vaxgraph.pipeline.chat import KEY_VARIABLE, Chat, EndpointError
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.label_store import LABELS, MODEL, STORED_ID, LabelStore
from vaxgraph.pipeline.sampling import sample_rows
from vaxgraph.pipeline.scrubbing import Scrubber
from vaxgraph.pipeline.sheets import read_guide
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.tombstones import Tombstones

_SAVE_SECONDS = 3
_LOCK_SECONDS = 600
# If none of the first so many answers is a stance, the rest would cost money for nothing.
_HOPELESS = 10
_LINK = r"(?i)(?:https?://|(?-u:\b)www\.|[a-z0-9.-]+\.(?:com|org|net|app|co|me|ly|ir)/)\S+"
# Only a Latin letter or digit before the @ makes it no handle: Persian often runs into one.
_HANDLE = r"(?-u:\B)[@＠][\w.-]*\w(?:@[\w.-]*\w)?"
_MASKED = pl.col("text").str.replace_all(_LINK, "[link]").str.replace_all(_HANDLE, "@user")


def ask(
    folder: StudyFolder,
    address: str,
    model: str,
    sample: int | None,
    guide: Path | None,
    parallel: int,
    send: bool,
) -> Result:
    require_positive("parallel", parallel)
    if not model.strip():
        raise InputError("Name the model with --model, as the server knows it.")
    chat, pipeline = Chat(address, model, read_guide(guide)), Pipeline(folder)
    rows = sample_rows(pipeline.labels, sample)
    texts = pipeline.for_reading(through="corpus").table("tweets").select(STORED_ID, _MASKED)
    tweets = texts.drop_nulls().join(rows.lazy(), "id").sort("place").select("id", "text").collect()
    earlier = pipeline.labels.labels(MODEL).filter(rater=model)
    waiting = tweets.join(earlier, "id", "anti", maintain_order="left")
    answered = (
        _Asking(folder, chat, proven=earlier.height > 0).run(waiting, parallel) if send else 0
    )
    row = {
        "address": chat.address,
        "model": model,
        "tweets": tweets.height,
        "labelled_before": tweets.height - waiting.height,
        "labelled_now": answered,
        "left": waiting.height - answered,
    }
    if send or waiting.is_empty():
        notes = ["These labels are a model's. They serve training and `labels agreement`."]
        if row["left"]:
            notes.append(f"Run this again for those left. The last got {chat.last_problem}.")
    else:
        notes = _preview(chat, waiting)
    return Result(pl.DataFrame([row]), tuple(notes))


def _preview(chat: Chat, waiting: pl.DataFrame) -> list[str]:
    key = f"the key in {KEY_VARIABLE}" if chat.has_key else f"no key ({KEY_VARIABLE} is not set)"
    characters = waiting["text"].str.len_chars().sum() + len(chat.instructions) * waiting.height
    return [
        f"Each of {waiting.height:,} requests would carry {key}, these instructions and one text, "
        f"with handles and links masked, and no id, author or date: {characters:,} characters.",
        *(f"  | {line}" for line in chat.instructions.splitlines()),
        f"The first text: {waiting['text'][0]}",
        "Nothing was sent. Add --send to send it.",
    ]


class _Asking:
    """Answers are saved as they come, and the study is locked only for that moment."""

    def __init__(self, folder: StudyFolder, chat: Chat, *, proven: bool) -> None:
        self._folder, self._chat, self._proven = folder, chat, proven
        self._answers: dict[str, str] = {}
        self._saved = 0

    def run(self, tweets: pl.DataFrame, parallel: int) -> int:
        try:
            with progress("Asking", tweets.height) as advance, ThreadPoolExecutor(parallel) as pool:
                try:
                    jobs = [pool.submit(self._ask, *row) for row in tweets.iter_rows()]
                    saved_at = time.monotonic()
                    for done, job in enumerate(as_completed(jobs), 1):
                        job.result()
                        advance(1)
                        if done == min(_HOPELESS, len(jobs)):
                            self._require_sense()
                        if time.monotonic() > saved_at + _SAVE_SECONDS:
                            with suppress(BusyError):
                                self._save()
                            saved_at = time.monotonic()
                finally:
                    self._chat.stopped.set()
        except EndpointError as error:
            kept = f" {len(self._answers):,} labels are saved, and another run goes on from there."
            raise EndpointError(f"{error}{kept if self._answers else ''}") from None
        finally:
            self._save_patiently()
        return len(self._answers)

    def _ask(self, tweet: str, text: str) -> None:
        try:
            if stance := self._chat.stance(text):
                self._answers[tweet] = stance
        except EndpointError:
            self._chat.stopped.set()
            raise

    def _require_sense(self) -> None:
        if not (self._proven or self._answers or self._chat.stopped.is_set()):
            raise EndpointError(
                f"No answer from {self._chat.address} was a stance. The last text got "
                f"{self._chat.last_problem}. Check the address, or try another --model."
            )

    def _save_patiently(self) -> None:
        for _ in range(_LOCK_SECONDS):
            with suppress(BusyError):
                return self._save()
            time.sleep(1)
        return self._save()

    def _save(self) -> None:
        answers, chat, folder = self._answers.copy(), self._chat, self._folder
        if len(answers) == self._saved:
            return
        rows = [(tweet, chat.model, stance, chat.address) for tweet, stance in answers.items()]
        with folder.writing():
            # Someone may have been forgotten since the texts were read.
            scrubber = Scrubber(Tombstones(folder.records, folder.settings().id))
            new = scrubber.labels(pl.DataFrame(rows[self._saved :], LABELS, orient="row"))
            store = LabelStore(folder.labels)
            every = pl.concat([store.labels(MODEL), new])
            store.save(MODEL, every.unique(["rater", "id"], keep="first"))
        self._saved = len(answers)
