"""Whether a reply reached the wire. The transport says, and `receive_signal` listens."""

import asyncio


class Handover:
    def __init__(self) -> None:
        self.has_begun = False
        """The transport has the reply, and so is sure to end this."""
        self.was_written: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    def end(self, was_written: bool) -> None:
        """Only the first word counts."""
        if not self.was_written.done():
            self.was_written.set_result(was_written)
