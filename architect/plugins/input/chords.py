"""`Chords`: decides whether a press is a plain key or a chord, such as 'ctrl+s'."""

from ...host import chords_of
from .devices import LevelChange


class Chords:
    def __init__(self) -> None:
        self.bound: set[str] = set()
        """The keys and chords of the live bindings."""
        self._pressed_as: dict[str, str] = {}  # until the key is released, so that it never turns into the plain key

    def resolve(self, change: LevelChange) -> dict[tuple[str, int], float]:
        """Returns the levels of a change, with the chord in place of each key that was pressed as one."""
        levels = {}
        for (key, source), level in change.levels.items():
            if level:
                name = next((each for each in chords_of(key, change.keys_down) if each in self.bound), key)
                if name != key:
                    self._pressed_as[key] = name
            else:
                name = self._pressed_as.pop(key, key)
            levels[name, source] = level
        for key, chord in self._pressed_as.items():
            if chord not in chords_of(key, change.keys_down):
                levels[chord, 0] = 0.0
        return levels
