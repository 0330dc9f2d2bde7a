"""A context for many analyses in a row, which works out little twice."""

from collections.abc import Callable, Hashable
from dataclasses import fields
from functools import cached_property, partial
from typing import Any, Self, TypeVar

import polars as pl

from vaxgraph.core.slice import Slice
from vaxgraph.graph.store import Columns
from vaxgraph.queries.context import Context

_Answer = TypeVar("_Answer")
# Of longer answers, such as those with a row for each tweet, only the last is kept.
_LONG = 500_000


class Remembering(Context):
    @classmethod
    def of(cls, context: Context) -> Self:
        return cls(**{field.name: getattr(context, field.name) for field in fields(context)})

    def read(
        self, query: str, part: Slice, columns: Columns, *, monthly: bool = True, **values: Any
    ) -> pl.DataFrame:
        ask = partial(super().read, query, part, columns, monthly=monthly, **values)
        return self._once((query, part, frozenset(columns), monthly, repr(values)), ask)

    def periods(self, part: Slice, step: str) -> pl.DataFrame:
        return self._once((part, step), partial(super().periods, part, step))

    def any_tweet(self, condition: pl.Expr) -> bool:
        return self._once(condition.meta.serialize(), partial(super().any_tweet, condition))

    @cached_property
    def _answers(self) -> dict[Hashable, Any]:
        return {}

    def _once(self, key: Hashable, ask: Callable[[], _Answer]) -> _Answer:
        if key not in self._answers:
            long = [
                earlier
                for earlier, kept in self._answers.items()
                if isinstance(kept, pl.DataFrame) and kept.height > _LONG
            ]
            for earlier in long[:-1]:
                del self._answers[earlier]
            self._answers[key] = ask()
        answer: _Answer = self._answers[key]
        return answer
