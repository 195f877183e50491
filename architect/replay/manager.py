"""`ReplayManager`: the manager that a replay runs."""

from ..core.manager import SubsystemManager


class ReplayManager(SubsystemManager):
    """Leaves stops and resets to the replayer.

    So it can stay open at the end of a recording, and a reset comes at its recorded place among the edits.
    """

    due: str | None = None
    """'stop' or 'reset', if an ordinary manager would have done that by now."""

    def stop(self) -> None:
        self.request_stop()
        self._carry_out_request()

    def close(self) -> None:
        super().stop()

    def reset_if_requested(self) -> None:
        if self._requested == 'reset':
            self.due = None
            super()._carry_out_request()

    def _carry_out_request(self) -> None:
        if self.running and not self.busy:
            self.due = self._requested
