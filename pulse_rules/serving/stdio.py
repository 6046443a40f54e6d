"""MCP over standard input and output.

The SDK parses and frames the messages. Its own streams hand every read, write and flush to a
thread pool, which halves the rate of calls, and a blocked read there outlasts SIGTERM.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

import anyio
from mcp.server.stdio import stdio_server

from .protocol import Protocol


async def serve_stdio(protocol: Protocol) -> None:
    """Until the input ends and what it asked for is answered, or nobody reads the answers."""
    server = protocol.server
    with anyio.CancelScope() as scope:
        requests, replies = _Requests(protocol.settled), _Replies(scope.cancel)
        async with stdio_server(requests, replies) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
        await replies.aclose()


def _take_over(descriptor: int, stand_in: int, mode: str) -> IO[bytes]:
    """So that no library can read a request, or print among the replies."""
    private = os.dup(descriptor)
    os.dup2(stand_in, descriptor)
    return os.fdopen(private, mode)


def _from_thread(
    loop: asyncio.AbstractEventLoop, call: Callable[..., object], *given: object
) -> None:
    # The server may have stopped since.
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(call, *given)


class _Requests(anyio.AsyncFile[str]):
    def __init__(self, settled: Callable[[], Awaitable[None]]) -> None:
        super().__init__(sys.stdin)
        self._settled = settled
        self._lines = asyncio.Queue[bytes]()
        with open(os.devnull) as nothing:
            wire = _take_over(0, nothing.fileno(), "rb")
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._pump, args=(wire, loop), daemon=True).start()

    def _pump(self, wire: IO[bytes], loop: asyncio.AbstractEventLoop) -> None:
        with suppress(OSError):
            for line in wire:
                _from_thread(loop, self._lines.put_nowait, line)
        _from_thread(loop, self._lines.put_nowait, b"")

    async def readline(self) -> str:
        while (line := await self._lines.get()).isspace():
            pass
        if not line:
            # The SDK drops the calls that are under way when the input ends.
            await self._settled()
        # Bytes that are not UTF-8 get a parse error this way, and are never stored as other text.
        return line.decode("utf-8-sig", "surrogateescape")


class _Replies(anyio.AsyncFile[str]):
    """A client may send many requests before it reads, so a write must never block the server."""

    def __init__(self, on_broken: Callable[[], object]) -> None:
        super().__init__(sys.stdout)
        self._lines = SimpleQueue[bytes]()
        self._drained = anyio.Event()
        given = (_take_over(1, 2, "wb"), asyncio.get_running_loop(), on_broken)
        threading.Thread(target=self._pump, args=given, daemon=True).start()

    def _pump(
        self, wire: IO[bytes], loop: asyncio.AbstractEventLoop, on_broken: Callable[[], object]
    ) -> None:
        try:
            with wire:
                while line := self._lines.get():
                    wire.write(line)
                    wire.flush()
        except OSError:
            _from_thread(loop, on_broken)
        _from_thread(loop, self._drained.set)

    async def write(self, text: str) -> int:
        self._lines.put(text.encode())
        return len(text)

    async def flush(self) -> None:
        pass

    async def aclose(self) -> None:
        self._lines.put(b"")
        await self._drained.wait()
