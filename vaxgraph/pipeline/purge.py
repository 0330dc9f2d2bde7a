"""Erasing forgotten users from the folder. Repeating it after a crash finishes the job."""

from pathlib import Path

from vaxgraph.pipeline.files import UNFINISHED, remove, replacing
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.label_store import LabelStore
from vaxgraph.pipeline.records import SHAPES, Records, scan, write_part
from vaxgraph.pipeline.scrubbing import Scrubber
from vaxgraph.pipeline.tombstones import Tombstones
from vaxgraph.pipeline.topic_store import TopicStore


def purge_marker(folder: StudyFolder) -> Path:
    """Exists from before a user is marked as forgotten until the folder is clean."""
    return folder.records / "purging"


def finish_purge(folder: StudyFolder) -> None:
    if not purge_marker(folder).exists():
        return
    records = Records(folder.records)
    scrubber = Scrubber(Tombstones(folder.records, folder.settings().id))
    parts = [(part, getattr(scrubber, table)) for table in SHAPES for part in records.parts(table)]
    parts += [(load / "sources.parquet", scrubber.sources) for load in records.loads]
    parts += [(part, scrubber.labels) for part in LabelStore(folder.labels).parts()]
    for part, scrub in parts:
        before = scan(part).collect()
        if not (after := scrub(before)).equals(before):
            with replacing(part, durable=True) as scratch:
                write_part(after, scratch)
    TopicStore(folder.topics).erase_quoted()
    leftovers = [*folder.records.rglob(f"{UNFINISHED}*"), *folder.path.glob(f"{UNFINISHED}*")]
    leftovers += folder.labels.glob(f"{UNFINISHED}*")
    for path in (*leftovers, folder.report_file, folder.cache, purge_marker(folder)):
        remove(path)
