"""Finding a study's communities and, where its graph is in Neo4j, writing them there."""

import json
from dataclasses import asdict, replace

from vaxgraph.core.slice import Slice, SliceOptions
from vaxgraph.pipeline.engines import Served, engine_name
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.queries.communities import Communities, Search, communities


def find_and_store(folder: StudyFolder, options: SliceOptions, search: Search) -> Communities:
    with Pipeline(folder).context() as (context, state):
        part = context.slice(options)
        found, notes = communities(context, part, search), state.plan.notes
        if engine_name(folder) == "neo4j" and not isinstance(folder, Served):
            from vaxgraph.pipeline.neo4j_communities import store_communities

            usual = asdict(Slice())
            narrowed = {name: value for name, value in asdict(part).items() if value != usual[name]}
            asked = json.dumps(asdict(search) | narrowed, default=str, ensure_ascii=False)
            notes += store_communities(folder, context.store, state, found, asked)
    return replace(found, notes=(*found.notes, *notes))
