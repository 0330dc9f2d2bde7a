"""Whether an analyst has added anything to the graph."""

from vaxgraph.graph.remote.connection import Connection
from vaxgraph.graph.remote.stamp import LABEL, Stamp
from vaxgraph.graph.schema import CLASS_LABELS, MARK

_FOREIGN = f"x.{MARK} IS NULL OR any(k IN keys(x) WHERE k <> '{MARK}' AND NOT k IN ours)"
_CHECKS = (
    f"""MATCH (x) WHERE NOT x:{LABEL}
        WITH x, [name IN labels(x) WHERE NOT name IN $classes] AS names
        WITH x, names, $properties[head(names + [''])] AS ours
        WHERE size(names) <> 1 OR ours IS NULL OR {_FOREIGN} RETURN 1 LIMIT 1""",
    f"""MATCH ()-[x]->() WITH x, $properties[type(x)] AS ours
        WHERE ours IS NULL OR {_FOREIGN} RETURN 1 LIMIT 1""",
    """SHOW INDEXES YIELD name, type
       WHERE type <> 'LOOKUP' AND NOT name STARTS WITH 'vaxgraph_' RETURN name""",
)


def has_additions(connection: Connection, stamp: Stamp) -> bool:
    classes = list(CLASS_LABELS.values())
    return any(
        connection.fetch(check, properties=stamp.properties, classes=classes) for check in _CHECKS
    )
