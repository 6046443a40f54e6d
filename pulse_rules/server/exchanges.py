"""Follows each HTTP response to the socket, which ASGI by itself does not allow."""

import asyncio
import socket
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from .handover import Handover
from .protocol import Context

_CONNECTION, _EXCHANGE = "pulse_rules.connection", "pulse_rules.exchange"


class Connection(H11Protocol):
    """uvicorn drops a response to a client that has gone, and tells the application nothing."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.app_state = {**self.app_state, _CONNECTION: self}
        self._ending = asyncio.get_running_loop().create_future()
        # Writing is then paused for just as long as anything is unsent.
        transport.set_write_buffer_limits(0)

    def connection_lost(self, exc: Exception | None) -> None:
        self._ending.set_result(exc)
        super().connection_lost(exc)

    def is_abandoned(self) -> bool:
        """The event loop may not have seen yet that the client closed its end."""
        if self.transport.is_closing():
            return True
        with self.transport.get_extra_info("socket").dup() as wire:
            try:
                return not wire.recv(1, socket.MSG_PEEK)
            except OSError as error:
                return not isinstance(error, BlockingIOError)

    async def has_sent_all(self) -> bool:
        if self.flow.write_paused:
            await self.flow.drain()
        return not self.transport.is_closing() or await asyncio.shield(self._ending) is None


class _Exchange:
    def __init__(self, connection: Connection, send: Send) -> None:
        self._connection, self._send = connection, send
        self.handover: Handover | None = None
        self.is_bad_request = self.is_over = False

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start" and self.is_bad_request:
            message["status"] = 400
        if self.handover is None:
            return await self._send(message)
        if message.get("status", 200) != 200 or self._connection.is_abandoned():
            self.handover.end(False)
        # The SDK cancels a request as soon as its response is complete.
        with anyio.CancelScope(shield=True):
            await self._send(message)
            if message["type"] == "http.response.body" and not message.get("more_body"):
                self.handover.end(await self._connection.has_sent_all())
        return None


def followed(app: ASGIApp) -> ASGIApp:
    async def follow(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        exchange = scope[_EXCHANGE] = _Exchange(scope["state"][_CONNECTION], send)
        try:
            return await app(scope, receive, exchange.send)
        finally:
            if exchange.handover:
                exchange.handover.end(False)
            exchange.is_over = True

    return follow


def handover_of(context: Context) -> Handover:
    exchange = _exchange_of(context)
    handover = exchange.handover = Handover()
    handover.has_begun = not exchange.is_over
    return handover


async def require_one_version(ctx: Context, call_next: CallNext) -> HandlerResult:
    """The SDK goes by the header alone, and would run a newer request under the older rules."""
    stated = (ctx.meta or {}).get(types.PROTOCOL_VERSION_META_KEY, ctx.protocol_version)
    if stated != ctx.protocol_version and ctx.method != "initialize":
        _exchange_of(ctx).is_bad_request = True
        problem = "the MCP-Protocol-Version header does not match the version in `_meta`"
        raise MCPError(types.HEADER_MISMATCH, problem)
    return await call_next(ctx)


def _exchange_of(context: Context) -> _Exchange:
    assert context.request is not None
    exchange: _Exchange = context.request.scope[_EXCHANGE]
    return exchange
