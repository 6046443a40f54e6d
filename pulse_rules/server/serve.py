"""Starts the server, having made sure of all that it was given, and stops it on a signal."""

import asyncio
import gc
import logging
import os
import signal
import sys
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import TypeAlias

import anyio

from ..commands.query.catalogue import open_catalogue
from ..packs.pulse.tokens.registry import load_token_registry
from ..validation.schema import read_schema
from .database import open_for_serving
from .documents import require_choreographies
from .http import Address, listen, serve_http
from .protocol import SECONDS_TO_FINISH, Protocol
from .service import Service
from .settings import Settings
from .stdio import serve_stdio

IN_MEMORY = ":memory:"

_Work: TypeAlias = Callable[[], Awaitable[None]]
_log = logging.getLogger(__name__)


def serve(settings: Settings, address: Address | None, log_level: str) -> None:
    """Over standard input and output, if there is no address."""
    _start_log(log_level)
    tokens = load_token_registry(settings.tokens)
    _require_usable(settings)
    with ExitStack() as cleanup:
        transport: Callable[[Protocol], Awaitable[None]] = serve_stdio
        if address is not None:
            listener = cleanup.enter_context(listen(address))
            transport = partial(serve_http, address=address, listener=listener)
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="pulse-rules-"))
        settings = settings._replace(cache=tempfile.mkdtemp(dir=folder))
        if settings.db == IN_MEMORY:
            # Workers must see it too.
            settings = settings._replace(db=os.path.join(folder, "manifests.db"))
        database = cleanup.enter_context(closing(open_for_serving(settings.db)))
        _log.info("serving %s", settings.db)
        protocol = Protocol(Service(settings, database, tokens))
        # The other commands never collect garbage. What start-up made need not be looked at again.
        gc.freeze()
        gc.enable()
        anyio.run(_until_stopped, partial(transport, protocol), protocol.service.close)


def _require_usable(settings: Settings) -> None:
    require_choreographies(settings)
    if settings.schema_path is not None:
        read_schema(settings.schema_path)
    if settings.rules:
        open_catalogue(settings.rules)


def _start_log(level: str) -> None:
    number = logging.getLevelNamesMapping()[level.upper()]
    # The libraries report each request at the level `info`.
    others = number if number == logging.DEBUG else max(number, logging.WARNING)
    logging.basicConfig(stream=sys.stderr, level=others, format="%(levelname)s: %(message)s")
    logging.getLogger(__package__).setLevel(number)


async def _until_stopped(work: _Work, finish: _Work) -> None:
    loop = asyncio.get_running_loop()
    with anyio.CancelScope() as scope:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(
                number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(scope.cancel)
            )
        await work()
    with anyio.move_on_after(SECONDS_TO_FINISH):
        await finish()
