"""Every request comes through here: an id, the token, a bounded body, and work that ends with its client."""

from collections.abc import Sequence
from dataclasses import replace

import structlog
from fastapi import Request, Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from webstack.core.backend import Caller
from webstack.faces.http.dialect import Dialect, caller_of, stack_of
from webstack_common import asgi
from webstack_common.failures import Failure, Reason

log = structlog.get_logger()

MAX_BODY_BYTES = 1024 * 1024
_MAX_LIST_BYTES = 32 * MAX_BODY_BYTES
_TAKE_LISTS = ("/v1/crawl", "/crawl", "/v2/batch/scrape")
_MAX_UNPROVEN_BYTES = 64 * 1024  # Some dialects put the token in the body, so a stranger's is read this far.
_TOO_LONG = Failure(
    Reason.INVALID_REQUEST, "The request's body is over the limit of 1 MiB, or 32 MiB for a job."
)


def turn_away(http: Request, failure: Failure) -> Response:
    """Refuse, in the request's own dialect, something that never reached the core."""
    stack_of(http).record_refusal(caller_of(http), failure)
    dialect: Dialect = http.scope["dialect"]
    return dialect.refuse(failure, caller_of(http))


class AuthMiddleware:
    def __init__(self, app: ASGIApp, dialects: Sequence[Dialect], token: str) -> None:
        self._app = app
        self._token = token
        self._dialects = sorted(dialects, key=lambda dialect: -len(dialect.router.prefix))
        self._open_paths = [path for dialect in dialects for path in dialect.open_paths]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path, headers = scope["path"], Headers(scope=scope)
        dialect = next(
            d for d in self._dialects if f"{path}/".startswith(f"{d.router.prefix}/") or not d.router.prefix
        )
        caller = Caller(dialect.name)
        scope.update(dialect=dialect, caller=caller)
        has_started = False

        async def send_with_id(message: Message) -> None:
            nonlocal has_started
            if message["type"] == "http.response.start":
                has_started = True
                message["headers"] = [
                    *message.get("headers", ()),
                    (b"x-request-id", caller.request_id.encode()),
                ]
            await send(message)

        try:
            failure = await self._admit(scope, headers, receive, send_with_id)
        except Exception:
            log.exception("request_crashed", request_id=caller.request_id)
            failure = Failure(Reason.INTERNAL)
        if failure and not has_started:
            await turn_away(Request(scope), failure)(scope, receive, send_with_id)
        return None

    async def _admit(self, scope: Scope, headers: Headers, receive: Receive, send: Send) -> Failure | None:
        find_token = scope["dialect"].find_token
        is_proven = asgi.token_matches(find_token(headers, b""), self._token)
        most_bytes = _MAX_LIST_BYTES if scope["path"] in _TAKE_LISTS else MAX_BODY_BYTES
        body = await asgi.read_body(receive, most_bytes if is_proven else _MAX_UNPROVEN_BYTES)
        if is_proven or (body and asgi.token_matches(find_token(headers, body), self._token)):
            scope["caller"] = replace(scope["caller"], client=headers.get("x-webstack-client", ""))
        elif body is None or not self._is_open(scope["path"]):
            return Failure(Reason.BAD_TOKEN)
        if body is None:
            return _TOO_LONG
        if body and "json" not in headers.get("content-type", ""):
            # Every body here is JSON, and `curl -d` calls it a form.
            others = [header for header in scope["headers"] if header[0] != b"content-type"]
            scope["headers"] = [*others, (b"content-type", b"application/json")]
        await asgi.call_until_disconnect(self._app, scope, body, receive, send)
        return None

    def _is_open(self, path: str) -> bool:
        return any(
            path.startswith(known) if known.endswith("/") else path == known for known in self._open_paths
        )
