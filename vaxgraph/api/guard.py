"""Who may ask, and the headers that tell a browser what it may do with the answer."""

import base64
import hmac
import ipaddress
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vaxgraph.api.refusals import RefusalError

TOKEN_VARIABLE = "VAXGRAPH_TOKEN"

_NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_POLICIES = {
    # The report is one file, so it needs no address at all.
    "/": f"{_NOTHING}; script-src 'unsafe-inline' 'unsafe-eval' blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:; font-src data:",
    "/docs": f"{_NOTHING}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'",
}
_ALWAYS = [
    (b"cache-control", b"private, no-cache"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


@lru_cache(64)
def is_loopback(host: str) -> bool:
    """Whether a name or address means this computer alone.

    >>> [is_loopback(host) for host in ("localhost", "::1", "0.0.0.0", "localhost.example")]
    [True, True, False, False]
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def refused(refusal: RefusalError) -> JSONResponse:
    response = JSONResponse(
        {"detail": refusal.detail, "parameters": refusal.parameters}, refusal.status
    )
    if refusal.status in (429, 503):
        response.headers["retry-after"] = "5"
    if refusal.status == 401:
        # Basic makes a browser ask for the token, and send it with the page's own requests.
        response.headers.append("www-authenticate", "Bearer")
        response.headers.append("www-authenticate", 'Basic realm="vaxgraph", charset="UTF-8"')
    return response


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token and token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        policy = _POLICIES.get(scope["path"], _NOTHING).encode()

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                added = [*_ALWAYS, (b"content-security-policy", policy)]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        if scope["method"] == "HEAD":
            # The server drops the body, since its own scope still says HEAD.
            scope = {**scope, "method": "GET"}
        refusal = self._objection(dict(scope["headers"]))
        await (refused(refusal) if refusal else self._app)(scope, receive, send_guarded)

    def _objection(self, headers: dict[bytes, bytes]) -> RefusalError | None:
        foreign = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
        if foreign and headers.get(b"sec-fetch-dest") != b"document":
            return RefusalError(403, "Another site's page may link here, but not ask from here.")
        if self._token:
            if not hmac.compare_digest(_offered(headers.get(b"authorization", b"")), self._token):
                return RefusalError(
                    401,
                    f"Send the server's {TOKEN_VARIABLE} as `Authorization: Bearer TOKEN`. In a "
                    "browser, give it as the password, with any user name.",
                )
        # A page whose own name has been pointed at 127.0.0.1 still sends that name.
        elif not is_loopback(_host(headers.get(b"host", b""))):
            return RefusalError(
                400,
                "The Host header is not this computer. Ask at 127.0.0.1 or localhost, or start "
                f"the server with {TOKEN_VARIABLE}.",
            )
        return None


def _offered(authorization: bytes) -> bytes:
    scheme, _, value = authorization.partition(b" ")
    if scheme.lower() == b"basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip() if scheme.lower() == b"bearer" else b""


def _host(header: bytes) -> str:
    with suppress(ValueError):
        if b"@" not in header:
            return urlsplit(f"//{header.decode()}").hostname or ""
    return ""
