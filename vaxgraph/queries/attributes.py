"""The attributes that users can be grouped by."""

import polars as pl

from vaxgraph.core.errors import require_choice
from vaxgraph.graph.schema import ATTRIBUTE_PREFIX
from vaxgraph.queries.context import Context


def attribute_groups(context: Context, attribute: str) -> tuple[str, pl.DataFrame]:
    """The attribute's stored name, and each `user_id` with its `group`."""
    context.require_authors()
    columns = {
        name.removeprefix(ATTRIBUTE_PREFIX): name
        for name in context.users.collect_schema()
        if name.startswith(ATTRIBUTE_PREFIX) or name in ("verified", "private", "location")
    }
    name = attribute_name(attribute)
    require_choice("user attribute", name, sorted(columns))
    values = context.users.select(user_id="id", group=pl.col(columns[name]).cast(pl.String))
    return name, values.collect()


def attribute_name(column: str) -> str:
    """The name under which a column of a user table is kept.

    >>> attribute_name("Member of Congress")
    'member_of_congress'
    """
    words = "".join(c if c.isalnum() else " " for c in column.lower()).split()
    return "_".join(words) or "unnamed"
