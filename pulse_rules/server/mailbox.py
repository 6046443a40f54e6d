"""`receive_signal`: sees each lease through to its delivery, or gives the signals back."""

import asyncio
import logging

from . import leases
from .access import Access
from .handover import Handover
from .leases import Lease
from .replies import Reply

HOLD_SECONDS = 10
"""How long signals stay taken after their server has died while writing them."""
ACK_SECONDS = 60

_log = logging.getLogger(__name__)


class Mailbox:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._under_way: dict[asyncio.Task[None], Handover] = {}

    async def receive(
        self, handover: Handover, loop_id: str, limit: int, ack_seconds: float | None
    ) -> Reply:
        seconds = min(ack_seconds or HOLD_SECONDS, HOLD_SECONDS)
        lease = await self._access.write(leases.take, loop_id, limit, seconds)
        reply: Reply = {"count": len(lease.signals), "signals": lease.signals}
        if lease.rows:
            # A task of its own, since the call's may be cancelled from here on.
            task = asyncio.create_task(self._see_through(lease, handover, seconds, ack_seconds))
            self._under_way[task] = handover
            task.add_done_callback(self._under_way.pop)
        return reply | ({"ack_timeout_seconds": ack_seconds} if ack_seconds else {})

    async def close(self) -> None:
        """Once the transport has stopped. What it did not write waits again."""
        for handover in self._under_way.values():
            handover.end(False)
        await asyncio.gather(*self._under_way)

    async def _see_through(
        self, lease: Lease, handover: Handover, seconds: float, ack_seconds: float | None
    ) -> None:
        write, was_written = self._access.write, handover.was_written
        try:
            while not was_written.done():
                await asyncio.wait([was_written], timeout=seconds / 3)
                if not handover.has_begun:
                    # The SDK drops the reply to a call that is cancelled at the last moment.
                    handover.end(False)
                if not was_written.done():
                    await write(leases.renew, lease, seconds)
            if not was_written.result():
                await write(leases.renew, lease, 0)
            elif ack_seconds:
                await write(leases.renew, lease, ack_seconds)
            else:
                await write(leases.deliver, lease)
        except Exception as error:
            _log.error("%d signals may be delivered again: %s", len(lease.rows), error)
