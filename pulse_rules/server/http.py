"""MCP over Streamable HTTP."""

import ipaddress
import logging
import socket
from hmac import compare_digest
from typing import NamedTuple

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..errors import UsageError
from ..reading.limits import DOCUMENT_BYTES
from .exchanges import Connection, followed, handover_of, require_one_version
from .protocol import SECONDS_TO_FINISH, Protocol

_log = logging.getLogger(__name__)
_PATH = "/mcp"
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


class Address(NamedTuple):
    host: str
    port: int
    token: str | None

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    @property
    def host_in_url(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host


def listen(address: Address) -> socket.socket:
    if address.token is not None and not address.token.strip():
        raise UsageError("the bearer token is empty")
    if address.token is None and not address.is_loopback:
        advice = "set PULSE_RULES_BEARER_TOKEN, or pass --bearer-token"
        raise UsageError(f"--host {address.host} is not loopback, so it needs a token; {advice}")
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except (OSError, TypeError) as error:
        raise UsageError(
            f"cannot listen on {address.host_in_url}:{address.port}: {error}"
        ) from None
    # Without this, a reply's body can wait for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve_http(protocol: Protocol, address: Address, listener: socket.socket) -> None:
    hosts = [name + port for name in (*_LOOPBACK_NAMES, address.host_in_url) for port in ("", ":*")]
    security = TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts],
        # A page that rebinds its name has no token, and a proxy may send any Host.
        validate_host=address.token is None,
    )
    protocol.handover_of = handover_of
    protocol.server.middleware.append(require_one_version)
    # No call depends on a session, so a restart loses none, and any server can take any request.
    app: ASGIApp = protocol.server.streamable_http_app(
        streamable_http_path=_PATH,
        stateless_http=True,
        json_response=True,
        json_cancel_on_disconnect=True,
        max_request_body_size=DOCUMENT_BYTES.most,
        transport_security=security,
    )
    config = uvicorn.Config(
        followed(app if address.token is None else _guarded(app, address.token.strip())),
        http=Connection,
        log_config=None,
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    _log.info("listening on http://%s:%d%s", address.host_in_url, listener.getsockname()[1], _PATH)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            protocol.service.stop_work()
            await super().shutdown(sockets)

    await Server(config).serve([listener])


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    """The SDK's own guard is for OAuth, and would send clients to an issuer that we lack."""
    wanted = token.encode(errors="surrogateescape")
    refusal = PlainTextResponse(
        "This server needs its bearer token", 401, {"WWW-Authenticate": "Bearer"}
    )

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            is_right = compare_digest(given.strip().encode("latin-1"), wanted)
            if not (is_right and scheme.lower() == "bearer"):
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guard
