"""Serving the page, to its own origin alone."""

import asyncio
import ipaddress
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from edge.errors import SortbinError
from edge.phrases import ENGLISH, LANGUAGES, _, in_language, reason
from edge.web.words import WORDS

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_MOST_BYTES, _MOST_CONNECTIONS = 4096, 64
_BETWEEN_S = 0.008  # two answers: however fast viewers ask, the frame loop gets its time


class Order(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a click asks for. Each action reads the fields that it needs."""

    name: str = ""
    number: int = -1
    photo: str = ""
    on: bool = False


Actions = Mapping[str, Callable[[Order], object]]


def _is_ours(request: Request) -> bool:
    """Refuse other pages, and those that have pointed a name of their own at this machine."""
    host, own = request.headers.get("host", ""), socket.gethostname().casefold().partition(".")[0]
    name = ""
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        ipaddress.ip_address(name)
        name = "localhost"
    if name not in ("localhost", own, *(f"{own}.{end}" for end in ("local", "lan", "home", "home.arpa"))):
        return False
    if request.url.path == "/" and request.method == "GET":
        return True
    site, origin = request.headers.get("sec-fetch-site", "none"), request.headers.get("origin", f"http://{host}")
    is_json = request.headers.get("content-type") == "application/json"  # which no other page may send unasked
    return site in ("none", "same-origin") and origin == f"http://{host}" and (request.method == "GET" or is_json)


def _spoken(value: Any, language: str) -> Any:
    if isinstance(value, dict):
        return {key: _spoken(each, language) for key, each in value.items()}
    if isinstance(value, list):
        return [_spoken(each, language) for each in value] if value and not isinstance(value[0], list) else value
    return str(in_language(value, language)) if isinstance(value, str) else value


def _json(request: Request, value: dict[str, Any], status: int = 200) -> Response:
    language = asked if (asked := request.query_params.get("language")) in LANGUAGES else ENGLISH
    return Response(msgspec.json.encode(_spoken(value, str(language))), status, media_type="application/json")


def application(state: Callable[[], dict[str, Any]], actions: Actions) -> Starlette:
    """With no actions, the page is read-only."""
    turn = asyncio.Lock()

    async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        async with turn:
            await asyncio.sleep(_BETWEEN_S)
        refusal = PlainTextResponse("Open this page by this machine's own name or address.", 403)
        response = await call_next(request) if _is_ours(request) else refusal
        response.headers.update(_HEADERS)
        return response

    async def act(request: Request) -> Response:
        if (action := actions.get(request.path_params["action"])) is None:
            return _json(request, {"error": _("This page can only look.")}, 405)
        try:
            if not 0 < int(request.headers.get("content-length", 0)) <= _MOST_BYTES:
                raise ValueError
            order = msgspec.json.decode(await request.body(), type=Order)
        except ValueError:
            return _json(request, {"error": _("That was not understood. Load the page again.")}, 400)
        try:
            await run_in_threadpool(action, order)
        except SortbinError as error:
            return _json(request, {"error": reason(error)}, 409)
        return _json(request, {})

    routes = [
        Route("/state", lambda request: _json(request, state())),
        Route("/words", lambda request: _json(request, WORDS)),
        Route("/do/{action}", act, methods=["POST"]),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


@contextmanager
def serving(app: Starlette, host: str, port: int) -> Iterator[str]:
    """Serve from a thread, and yield the page's address."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SortbinError(f"Cannot listen on {host}, port {port}: {error.strerror}. Give another.") from None
    limits: dict[str, Any] = {"limit_concurrency": _MOST_CONNECTIONS, "timeout_graceful_shutdown": 1}
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none", lifespan="off", **limits))
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    thread.start()
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    try:
        yield f"http://{name}:{listener.getsockname()[1]}/"
    finally:
        server.should_exit = True
        thread.join(5)
        listener.close()
