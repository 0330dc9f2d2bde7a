"""Analyses of users and their ties."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Unpack

from vaxgraph.core.errors import require_choice
from vaxgraph.core.slice import SliceOptions
from vaxgraph.core.vocabulary import COMMUNITY_VIEWS, SIGNALS
from vaxgraph.pipeline.community_store import find_and_store
from vaxgraph.pipeline.stages import stored_influencers
from vaxgraph.queries import class_views, influencers
from vaxgraph.queries.communities import Search
from vaxgraph.queries.coordination.groups import Rule
from vaxgraph.queries.coordination.tables import coordination
from vaxgraph.queries.tweets import Behind, tweets_behind
from vaxgraph.queries.user import user_table
from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd


class Network(StudyBase):
    def classes(
        self,
        *,
        users: bool = False,
        view: str = "shares",
        by: str = "month",
        wrong: float | None = None,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Authors by class, in each month or with by="all" over the whole period.

        `users` lists each author. The other views are tweets, moves and activity.
        """
        return self._analyse(class_views.classes, part, view, by, users, wrong)

    def influencers(
        self,
        *,
        top: int = 40,
        rank_by: str = "degree",
        view: str = "users",
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Each month's top users or, with view="classes", how many of them have each class."""
        if view == "users" and (found := stored_influencers(self._folder, part, top, rank_by)):
            return self._present(found)
        return self._analyse(influencers.influencers, part, top, rank_by, view)

    def user(
        self, user: str, *, view: str = "months", **part: Unpack[SliceOptions]
    ) -> pd.DataFrame:
        """One user's class and degrees in each month or, with view="ties", each of their ties."""
        return self._analyse(user_table, part, user, view)

    def communities(
        self,
        *,
        view: str = "communities",
        by: str = "month",
        split: str | date | None = None,
        top: int = 20,
        resolution: float = 1.0,
        seed: int = 0,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Each period's communities or, with view="users", their members. Neo4j gets them too."""
        require_choice("view", view, COMMUNITY_VIEWS)
        search = Search(by, self._day(split), top, resolution, seed)
        return self._present(find_and_store(self._folder, part, search).view(view))

    def coordination(
        self,
        *,
        view: str = "groups",
        seconds: int | None = None,
        repeats: int | None = None,
        signals: str | Sequence[str] = SIGNALS,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Groups of accounts that repeatedly post the same thing at once, their users or pairs."""
        rule = Rule.of(self._folder.settings(), seconds, repeats, signals)
        return self._analyse(coordination, part, rule, view)

    def tweets(
        self,
        *,
        user: str | None = None,
        to: str | None = None,
        user_class: str | None = None,
        by: str = "month",
        group: str | None = None,
        seconds: int | None = None,
        repeats: int | None = None,
        signals: str | Sequence[str] = SIGNALS,
        limit: int | None = None,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """The tweets behind a tie (`user`, `to`), a class (`user`, `user_class`) or a `group`."""
        rule = Rule.of(self._folder.settings(), seconds, repeats, signals)
        asked = Behind(user, to, user_class, by, group, rule)
        return self._analyse(tweets_behind, part, asked, limit)
