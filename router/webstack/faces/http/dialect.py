"""What a family of routes tells the middleware about itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from starlette.datastructures import URL, Headers

from webstack.core.backend import Caller
from webstack.core.stack import Stack
from webstack_common.asgi import bearer_token
from webstack_common.failures import Failure, Reason


def token_in_authorization(headers: Headers, _body: bytes) -> str:
    return bearer_token(headers.get("authorization", ""))


@dataclass(frozen=True)
class Dialect:
    name: str
    """The face, in telemetry."""
    router: APIRouter
    """Its prefix decides which requests speak this dialect."""
    refuse: Callable[[Failure, Caller], Response]
    """Words any failure, those of the middleware and the framework included."""
    find_token: Callable[[Headers, bytes], str] = token_in_authorization
    open_paths: tuple[str, ...] = ()
    """Static pages that hold no data, and so need no token. One that ends in `/` covers a folder."""


def stack_of(http: Request) -> Stack:
    stack: Stack = http.app.state.stack
    return stack


def caller_of(http: Request) -> Caller:
    caller: Caller = http.scope["caller"]
    return caller


def own_url(http: Request) -> URL:
    """As the client named it. Behind a proxy that ends TLS, the scheme is the proxy's."""
    scheme = http.headers.get("x-forwarded-proto", "").partition(",")[0].strip().lower()
    return http.url.replace(scheme=scheme) if scheme in ("http", "https") else http.url


def failure_headers(failure: Failure) -> dict[str, str]:
    if failure.reason is Reason.BAD_TOKEN:
        return {"WWW-Authenticate": "Bearer"}
    return {"Retry-After": str(math.ceil(failure.retry_after_seconds))} if failure.retry_after_seconds else {}
