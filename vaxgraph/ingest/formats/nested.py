"""The nested JSON formats. One entry is one format, and the first that knows a record wins."""

from collections.abc import Sequence

from vaxgraph.ingest.formats import (
    bluesky,
    mastodon,
    snscrape,
    telegram,
    twitter_v1,
    twitter_v2,
    zeeschuimer,
)
from vaxgraph.ingest.records import Nested, Record

FORMATS = (
    zeeschuimer.FORMAT,
    twitter_v1.API,
    twitter_v1.ARCHIVE,
    twitter_v2.PAGES,
    twitter_v2.FLAT,
    snscrape.FORMAT,
    bluesky.API,
    bluesky.JETSTREAM,
    mastodon.FORMAT,
    telegram.FORMAT,
)


def find_nested(sample: Sequence[Record], before: bytes = b"") -> Nested | None:
    if before.lstrip().startswith(twitter_v1.ARCHIVE_START):
        return twitter_v1.ARCHIVE
    return next((form for form in FORMATS if any(map(form.recognise, sample))), None)
