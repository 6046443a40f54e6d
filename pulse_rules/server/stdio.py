"""MCP over standard input and output.

The SDK parses and frames the messages. Its own streams hand every read, write and flush to a
thread pool, which halves the rate of calls, and a blocked read there outlasts SIGTERM.
"""

import asyncio
import json
import os
import select
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio
from mcp import types
from mcp.server.stdio import stdio_server

from .handover import Handover
from .protocol import SECONDS_TO_FINISH, Context, Protocol
from .replies import Reply

_CHUNK_BYTES = 2**16


async def serve_stdio(protocol: Protocol) -> None:
    """Until the input ends and what it asked for is answered, or nobody reads the answers."""
    server = protocol.server
    with anyio.CancelScope() as scope:
        replies = _Replies(scope.cancel)
        requests, protocol.handover_of = _Requests(protocol.settled, replies), replies.handover_of
        try:
            async with stdio_server(requests, replies) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
            await replies.aclose()
        finally:
            with anyio.move_on_after(SECONDS_TO_FINISH, shield=True):
                await replies.aclose()
            replies.abandon()


def _take_over(descriptor: int, stand_in: int) -> int:
    """So that no library can read a request, or print among the replies."""
    private = os.dup(descriptor)
    os.dup2(stand_in, descriptor)
    if sys.platform != "win32":
        os.set_blocking(private, True)
    return private


def _from_thread(loop: asyncio.AbstractEventLoop, call: Callable[[], object]) -> None:
    # The server may have stopped since.
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(call)


class _Requests(anyio.AsyncFile[str]):
    def __init__(self, settled: Callable[[], Awaitable[None]], replies: "_Replies") -> None:
        super().__init__(sys.stdin)
        self._replies = replies
        self._settled, self._loop = settled, asyncio.get_running_loop()
        self._buffer = asyncio.StreamReader(limit=sys.maxsize)
        with open(os.devnull) as nothing:
            self._wire = _take_over(0, nothing.fileno())
        try:
            self._loop.add_reader(self._wire, self._on_readable)
        except (OSError, NotImplementedError):
            # A plain file cannot be polled, nor can a pipe on Windows.
            threading.Thread(target=self._pump, daemon=True).start()

    async def readline(self) -> str:
        while line := await self._buffer.readline():
            # Bytes that are not UTF-8 then get a parse error, and are never stored as other text.
            text = line.decode(errors="surrogateescape").removeprefix("\ufeff")
            if not text.strip():
                continue
            if (fault := _fault_in(text)) is None:
                return text
            await self._replies.write(f"{json.dumps(fault)}\n")
        # The SDK drops the calls that are under way when the input ends.
        await self._settled()
        return ""

    def _on_readable(self) -> None:
        if chunk := self._next_chunk():
            self._buffer.feed_data(chunk)
        else:
            self._loop.remove_reader(self._wire)
            self._buffer.feed_eof()

    def _pump(self) -> None:
        while chunk := self._next_chunk():
            _from_thread(self._loop, partial(self._buffer.feed_data, chunk))
        _from_thread(self._loop, self._buffer.feed_eof)

    def _next_chunk(self) -> bytes:
        try:
            return os.read(self._wire, _CHUNK_BYTES)
        except OSError:
            return b""


def _fault_in(line: str) -> Reply | None:
    """JSON-RPC's answer to a line that is no message at all. The SDK would pass it over."""
    try:
        message = json.loads(line)
    except json.JSONDecodeError:
        return _error(None, types.PARSE_ERROR, "Parse error")
    except (ValueError, RecursionError):
        return None
    if not isinstance(message, dict):
        return _error(None, types.INVALID_REQUEST, "Invalid request: send one object a line")
    if message.keys().isdisjoint(("method", "result", "error")):
        request = message["id"] if type(message.get("id")) in (int, str) else None
        return _error(request, types.INVALID_REQUEST, "Invalid request: it has no method")
    return None


def _error(request: object, code: int, message: str) -> Reply:
    return {"jsonrpc": "2.0", "id": request, "error": {"code": code, "message": message}}


class _Replies(anyio.AsyncFile[str]):
    """A client may send many requests before it reads, so replies queue, and no write blocks."""

    def __init__(self, on_broken: Callable[[], object]) -> None:
        super().__init__(sys.stdout)
        self._on_broken, self._wire = on_broken, _take_over(1, 2)
        self._awaited: dict[object, Handover] = {}
        self._backlog = asyncio.Queue[tuple[bytes, Handover | None]]()
        # Not in a task group, so that it goes on writing while the server stops.
        self._writer = asyncio.create_task(self._write_backlog())

    def handover_of(self, context: Context) -> Handover:
        handover = self._awaited[context.request_id] = Handover()
        return handover

    async def write(self, text: str) -> int:
        handover = None
        if self._awaited and "method" not in (message := json.loads(text)):
            handover = self._awaited.pop(message.get("id"), None)
            if handover and "result" not in message:
                handover.end(False)
        if handover:
            handover.has_begun = True
        self._backlog.put_nowait((text.encode(), handover))
        return len(text)

    async def flush(self) -> None:
        pass

    async def aclose(self) -> None:
        await self._backlog.join()

    def abandon(self) -> None:
        self._writer.cancel()

    async def _write_backlog(self) -> None:
        while True:
            line, handover = await self._backlog.get()
            was_written = await self._send(line)
            if handover:
                handover.end(was_written)
            self._backlog.task_done()

    async def _send(self, line: bytes) -> bool:
        unwritten = memoryview(line)
        try:
            while unwritten:
                unwritten = unwritten[await self._send_some(unwritten) :]
        except OSError:
            self._on_broken()
        return not unwritten

    async def _send_some(self, data: memoryview) -> int:
        if sys.platform == "win32":
            return await asyncio.to_thread(os.write, self._wire, data)
        if not select.select([], [self._wire], [], 0)[1]:
            await anyio.wait_writable(self._wire)
        # A pipe that has any room has this much.
        return os.write(self._wire, data[: select.PIPE_BUF])
