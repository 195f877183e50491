"""`SaveHistory`. It is in this layer because both saves and sessions use it."""

from collections import deque
from collections.abc import Callable

from .service import Service

_MAX_SNAPSHOTS = 10_000


@Service
class SaveHistory:
    """Recognizes the snapshots that this manager took, by their hashes, so that nothing is added to their bytes."""

    def __init__(self) -> None:
        self.is_recording = False
        """It is off until something needs the answer, so that other games don't pay for the hashing."""
        self.loaded_own_snapshot = False
        """Whether the save that was loaded last is one that this manager took while recording."""
        self.on_loading: Callable[[bytes], object] = lambda data: None
        """Called with each snapshot that is about to be loaded, once `loaded_own_snapshot` is set."""
        self._hashes: deque[int] = deque(maxlen=_MAX_SNAPSHOTS)

    def note_snapshot(self, data: bytes) -> None:
        if self.is_recording:
            self._hashes.append(hash(data))

    def note_reload(self) -> None:
        self.loaded_own_snapshot = True

    def note_load(self, data: bytes) -> None:
        self.loaded_own_snapshot = self.is_recording and hash(bytes(data)) in self._hashes
        self.on_loading(data)
