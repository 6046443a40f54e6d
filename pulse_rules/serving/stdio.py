"""MCP over standard input and output.

The SDK parses and frames the messages. Its own streams hand every read, write and flush to a
thread pool, which halves the rate of calls, and a blocked read there outlasts SIGTERM.
"""

import asyncio
import os
import select
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from queue import Queue

import anyio
from mcp.server.stdio import stdio_server

from .protocol import SECONDS_TO_FINISH, Protocol

_CHUNK_BYTES = 2**16


async def serve_stdio(protocol: Protocol) -> None:
    """Until the input ends and what it asked for is answered, or nobody reads the answers."""
    server = protocol.server
    with anyio.CancelScope() as scope:
        requests, replies = _Requests(protocol.settled), _Replies(scope.cancel)
        try:
            async with stdio_server(requests, replies) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
            await replies.aclose()
        finally:
            # After a signal too, since a reply may hold signals that are marked as delivered.
            with anyio.move_on_after(SECONDS_TO_FINISH, shield=True):
                await replies.aclose()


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
    def __init__(self, settled: Callable[[], Awaitable[None]]) -> None:
        super().__init__(sys.stdin)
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
        while (line := await self._buffer.readline()).isspace():
            pass
        if not line:
            # The SDK drops the calls that are under way when the input ends.
            await self._settled()
        # Bytes that are not UTF-8 get a parse error this way, and are never stored as other text.
        return line.decode(errors="surrogateescape").removeprefix("\ufeff")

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


class _Replies(anyio.AsyncFile[str]):
    """A client may send many requests before it reads, so a write that could block is queued."""

    def __init__(self, on_broken: Callable[[], object]) -> None:
        super().__init__(sys.stdout)
        self._on_broken, self._loop = on_broken, asyncio.get_running_loop()
        self._wire = _take_over(1, 2)
        self._backlog, self._drained = Queue[bytes](), anyio.Event()
        threading.Thread(target=self._pump, daemon=True).start()

    async def write(self, text: str) -> int:
        line = text.encode()
        if self._backlog.unfinished_tasks or not self._has_room_for(line):
            self._backlog.put(line)
        else:
            self._send(line)
        return len(text)

    async def flush(self) -> None:
        pass

    async def aclose(self) -> None:
        self._backlog.put(b"")
        await self._drained.wait()

    def _has_room_for(self, line: bytes) -> bool:
        if sys.platform == "win32" or len(line) > select.PIPE_BUF:
            return False
        return bool(select.select([], [self._wire], [], 0)[1])

    def _pump(self) -> None:
        while line := self._backlog.get():
            self._send(line)
            self._backlog.task_done()
        _from_thread(self._loop, self._drained.set)

    def _send(self, line: bytes) -> None:
        unwritten = memoryview(line)
        try:
            while unwritten:
                unwritten = unwritten[os.write(self._wire, unwritten) :]
        except OSError:
            _from_thread(self._loop, self._on_broken)
