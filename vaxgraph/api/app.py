"""The routes: a query string in, the rows of the command of that name out."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote, urlencode

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline

from vaxgraph.api import jobs, openapi
from vaxgraph.api.answers import Answer
from vaxgraph.api.edition import Edition
from vaxgraph.api.guard import refused
from vaxgraph.api.keeper import Keeper
from vaxgraph.api.lanes import StoppedError
from vaxgraph.api.refusals import RefusalError, sayable
from vaxgraph.api.routes import SLOW, Question, Route
from vaxgraph.pipeline.engines import engine_name
from vaxgraph.pipeline.purge import purge_marker
from vaxgraph.pipeline.watching import entries, mark

USERS = "/users/{user:path}"


def create_app(keeper: Keeper, routes: Sequence[Route], token: bool) -> FastAPI:
    app = FastAPIOffline(
        title="vaxgraph",
        version=version("vaxgraph"),
        description=openapi.DESCRIPTION,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": -1},
    )
    service = _Service(keeper)
    app.add_api_route("/", service.report, **openapi.REPORT)
    app.add_api_route("/health", service.health, **openapi.HEALTH)
    for route in routes:
        for path in [route.path, USERS] if route.name == "user" else [route.path]:
            described = openapi.describe(route, path == USERS)
            app.add_api_route(path, service.table(route), **described)
    app.add_exception_handler(RefusalError, service.refuse)
    # The examples name the demo's users, and have columns that pseudonyms withhold.
    plain, examples = app.openapi, not keeper.pseudonyms
    app.openapi = lambda: openapi.complete(plain(), examples, token)  # type: ignore[method-assign]
    return app


class _Service:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper

    async def refuse(self, request: Request, error: Exception) -> Response:
        assert isinstance(error, RefusalError)
        if request.path_params and error.parameters == ["user"]:
            error = RefusalError(404, error.message, error.parameters)
        if error.status == 503:
            error = RefusalError(503, sayable(error.message, self._keeper.pseudonyms))
        return refused(error)

    async def health(self) -> Response:
        keeper = self._keeper
        keeper.look()
        edition = keeper.ready()
        status = "current" if edition and not keeper.behind else "updating"
        problem = keeper.problem if keeper.behind else None
        return JSONResponse(
            {
                "status": "ok",
                "study": "stale" if problem else status,
                "state": edition and edition.prepared.state,
                "engine": engine_name(keeper.folder),
                "pseudonyms": keeper.pseudonyms,
                "problem": problem and sayable(problem, keeper.pseudonyms),
            }
        )

    async def report(self, request: Request) -> Response:
        folder = self._keeper.folder

        async def page(edition: Edition) -> Answer:
            stamp = mark(folder.report_file)
            # A page that is made here has the split and the series of the last report.
            key = f"report {stamp} {mark(folder.path / 'report.json')}"
            if found := edition.kept.get(key):
                return found
            if stamp and not (self._keeper.pseudonyms or purge_marker(folder).exists()):
                with suppress(FileNotFoundError):
                    edition.kept.add(
                        key, found := await asyncio.to_thread(_read, folder.report_file)
                    )
                    return found
            call = partial(jobs.report, edition.prepared.place)
            return await edition.made(key, self._keeper.slow, call, request.is_disconnected)

        return self._send(request, *await self._from_one_state(request, page))

    def table(self, route: Route) -> Callable[[Request], Awaitable[Response]]:
        lane = self._keeper.slow if route.name in SLOW else self._keeper.quick

        async def endpoint(request: Request) -> Response:
            query = [*request.path_params.items(), *request.query_params.multi_items()]
            asked = route.read(query, _accepted(request.headers.get("accept", "")))
            stamp = self._stamp(asked)
            key = f"{asked!r} {stamp}"

            async def rows(edition: Edition) -> Answer:
                if asked.state not in (None, edition.prepared.state):
                    changed = "The study has changed since. Start again from the first page."
                    raise RefusalError(409, changed, ["state"])
                if found := edition.at_once(key, asked, route.defaults):
                    return found
                call = partial(jobs.answer, edition.prepared.place, asked, stamp)
                return await edition.made(key, lane, call, request.is_disconnected)

            return self._send(request, *await self._from_one_state(request, rows))

        return endpoint

    def _stamp(self, asked: Question) -> str:
        """What an answer depends on besides the snapshot."""
        if asked.method == "status":
            return repr([(path.name, mark(path)) for path in entries(self._keeper.folder.cache)])
        return repr([mark(value) for value in asked.values.values() if isinstance(value, Path)])

    async def _from_one_state(
        self, request: Request, make: Callable[[Edition], Awaitable[Answer]]
    ) -> tuple[Edition, Answer]:
        """Begin again if someone was forgotten while the answer was made."""
        while True:
            edition = await self._keeper.current()
            try:
                answer = await make(edition)
                if self._keeper.holds(edition):
                    return edition, answer
            except StoppedError:
                if await request.is_disconnected():
                    raise RefusalError(408, "The client has gone.") from None

    def _send(self, request: Request, edition: Edition, answer: Answer) -> Response:
        keeper, state = self._keeper, edition.prepared.state
        current = edition is keeper.edition and not keeper.behind
        headers = answer.headers | {
            "x-state": state,
            "x-study": "current" if current else "stale" if keeper.problem else "updating",
            "vary": "Accept",
        }
        if answer.following is not None:
            kept = [
                p for p in request.query_params.multi_items() if p[0] not in ("offset", "state")
            ]
            query = urlencode([*kept, ("offset", answer.following), ("state", state)])
            headers["link"] = f'<{quote(request.scope["path"])}?{query}>; rel="next"'
        known = request.headers.get("if-none-match", "")
        if known == "*" or headers["etag"] in known:
            return Response(status_code=304, headers=headers)
        return Response(answer.body, headers=headers)


def _read(page: Path) -> Answer:
    return Answer.of_page(page.read_bytes().decode(errors="replace"))


def _accepted(accept: str) -> str:
    """JSON, unless the client prefers CSV.

    >>> _accepted("text/csv"), _accepted("text/csv;q=0.5, application/json"), _accepted("*/*")
    ('csv', 'json', 'json')
    """
    weights = {"application/json": 0.0, "text/csv": 0.0}
    for offer in accept.lower().replace(" ", "").split(",") if "csv" in accept.lower() else ():
        with suppress(ValueError):
            weights[offer.partition(";")[0]] = float(offer.partition(";q=")[2] or 1)
    return "csv" if weights["text/csv"] > weights["application/json"] else "json"
