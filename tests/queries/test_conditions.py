"""A slice picks the same tweets in the graph as in the study's table."""

import polars as pl
import pytest

from vaxgraph.pipeline.stages import Pipeline

SLICES = [
    {},
    {"since": "2020-10-15", "until": "2021-03-05"},
    {"month": "2021-02", "lang": "fa"},
    {"stance": "anti", "theme": "family"},
    {"brand": "pfizer", "retweets": True},
    {"drop_repeated": True},
    {"drop_one_word": True, "drop_coordinated": True},
]


@pytest.mark.parametrize("options", SLICES, ids=str)
def test_both_spellings_of_a_slice_agree(demo_study, options):
    with Pipeline(demo_study._folder).context() as (context, _):
        part = context.slice(options)
        graph = context.read("sliced_tweets", part, {"id": pl.String, "day": pl.String})
        table = context.collected(part).filter("relevant").select("id", "day").collect()
    assert graph.height > 0
    assert graph.sort("id").equals(table.sort("id"))
