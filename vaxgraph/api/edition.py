"""One state of the study as it is served: its snapshot, and the answers made from it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from vaxgraph.api.answers import Answer, Kept
from vaxgraph.api.jobs import Prepared
from vaxgraph.api.lanes import Lane
from vaxgraph.api.routes import Question

Gone = Callable[[], Awaitable[bool]]

_OF_A_CUT = {"month", "top"}
# More would keep other requests waiting while they are rendered.
_MOST_CUT_ROWS = 2000


class Edition:
    def __init__(self, prepared: Prepared) -> None:
        self.prepared = prepared
        self.kept = Kept()
        self._making: dict[str, tuple[asyncio.Task[Answer], list[Gone]]] = {}

    def at_once(self, key: str, asked: Question, usual: dict[str, Any]) -> Answer | None:
        """An answer that needs no worker. `usual` has the defaults of the route's options."""
        if found := self.kept.get(key):
            return found
        ranking, values = self.prepared.ranking, asked.values
        if asked.method != "influencers" or not ranking:
            return None
        if any(values[name] != usual[name] for name in values.keys() - _OF_A_CUT):
            return None
        result = ranking.cut(values["month"], values["top"])
        if result is None or min(result.table.height, asked.limit) > _MOST_CUT_ROWS:
            return None
        self.kept.add(key, found := Answer.of(result, asked))
        return found

    async def made(self, key: str, lane: Lane, call: Callable[[], Answer], gone: Gone) -> Answer:
        """Have a worker make it, once for all who ask meanwhile, unless all have `gone`."""
        if key not in self._making:
            clients: list[Gone] = []
            self._making[key] = asyncio.create_task(self._make(key, lane, call, clients)), clients
        task, clients = self._making[key]
        clients.append(gone)
        return await asyncio.shield(task)

    async def _make(
        self, key: str, lane: Lane, call: Callable[[], Answer], clients: list[Gone]
    ) -> Answer:
        async def wanted() -> bool:
            return not all([await gone() for gone in clients])

        try:
            self.kept.add(key, answer := await lane.run(call, wanted))
            return answer
        finally:
            del self._making[key]

    @property
    def busy(self) -> bool:
        return bool(self._making)
