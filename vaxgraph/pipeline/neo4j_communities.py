"""Writing communities into Neo4j. The next update removes them, so they are never stale."""

from collections.abc import Iterable

import polars as pl

from vaxgraph.core.errors import BusyError, EngineError
from vaxgraph.core.vocabulary import CLASSES
from vaxgraph.graph.remote.connection import Connection
from vaxgraph.graph.remote.stamp import read_stamp
from vaxgraph.graph.remote.writer import Writer
from vaxgraph.graph.schema import COMMUNITY, IN_COMMUNITY, MARK
from vaxgraph.graph.store import Store
from vaxgraph.pipeline.files import fingerprint
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.state import State
from vaxgraph.queries.communities import Communities

COMMUNITY_PROPERTIES = {
    COMMUNITY.name: [
        *("id", "period", "community", "users", "share", *CLASSES),
        *("modularity", "kept", "overlap", "themes", "options"),
    ],
    IN_COMMUNITY.name: ["class", "degree", "interactions"],
}
_OURS = f"MATCH (c:{COMMUNITY.name}) WHERE c.{MARK}"


def store_communities(
    folder: StudyFolder, connection: Store, state: State, found: Communities, options: str
) -> tuple[str, ...]:
    """Replace those of the last run. The answer stands even if this fails, so that is a note."""
    assert isinstance(connection, Connection)
    # With another state or other options a number means other users, so it is another node.
    run = fingerprint(state.plan.revision, options)[:8]
    name = pl.format("{}/{}/{}", "period", "community", pl.lit(run))
    nodes = found.summary.with_columns(id=name, options=pl.lit(options))
    members = found.members.select(
        *COMMUNITY_PROPERTIES[IN_COMMUNITY.name], source="user_id", target=name
    )
    try:
        with folder.writing():
            stamp = read_stamp(connection, state.plan.settings.id)
            if stamp is None or stamp.revision != state.plan.revision:
                raise BusyError("The graph was updated meanwhile. Run this command again.")
            writer = Writer(connection, stamp, keep_revision=True)
            whole = _whole(connection, nodes["id"])
            remove_communities(connection, writer, whole)
            new = nodes.filter(~pl.col("id").is_in(whole))
            # Properties go last, so that no query for a period finds a half-written community.
            writer.add(COMMUNITY, new.select("id"))
            writer.add(IN_COMMUNITY, members.filter(~pl.col("target").is_in(whole)))
            writer.change(COMMUNITY, new.select(COMMUNITY_PROPERTIES[COMMUNITY.name]))
            writer.finish(stamp)
    except (BusyError, EngineError, PermissionError) as error:
        return (f"These communities were not written into Neo4j. {error}",)
    return ()


def _whole(connection: Connection, ids: pl.Series) -> list[str]:
    complete = f"c.users = COUNT {{ (c)<-[x:{IN_COMMUNITY.name}]-() WHERE x.{MARK} }}"
    cypher = f"{_OURS} AND c.id IN $ids AND {complete} RETURN c.id"
    return [record[0] for record in connection.fetch(cypher, ids=ids.to_list())]


def remove_communities(connection: Connection, writer: Writer, spared: Iterable[str] = ()) -> None:
    doomed, values = f"{_OURS} AND NOT c.id IN $spared", {"spared": list(spared)}
    ids = connection.read(f"{doomed} RETURN c.id AS id", values, {"id": pl.String})
    if ids.is_empty():
        return
    writer.remove_plain(IN_COMMUNITY, ids)
    annotated = f"""{doomed} MATCH (u:User)-[x:{IN_COMMUNITY.name}]->(c) WHERE x.{MARK}
        RETURN u.id AS source, c.id AS target"""
    ends = dict.fromkeys(IN_COMMUNITY.keys, pl.String)
    writer.remove(IN_COMMUNITY, connection.read(annotated, values, ends))
    writer.remove(COMMUNITY, ids)
