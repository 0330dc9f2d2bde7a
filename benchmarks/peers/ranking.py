"""What the peers' scripts share."""

import heapq
from collections.abc import Iterable

TOP = 40


def leaders(month: str, users: Iterable[tuple[str, int, int]]) -> list[dict]:
    """From each user's id, degree and interactions."""
    best = heapq.nsmallest(TOP, users, key=lambda user: (-user[1], -user[2], user[0]))
    return [
        {"month": month, "user_id": user, "degree": degree, "interactions": int(interactions)}
        for user, degree, interactions in best
    ]
