"""The camera's shake. It is made of waves, so it uses no random numbers and is the same at any frame rate."""

import math


class Shake:
    def __init__(self) -> None:
        self.offset = 0, 0
        """In whole pixels, so that the sprites don't tremble against each other."""
        self._clock = 0.0
        self._jolts: list[tuple[float, float, float]] = []  # the pixels, the start and the end of each

    def add(self, pixels: float, seconds: float) -> None:
        self._jolts.append((pixels, self._clock, self._clock + seconds))

    def advance(self, dt: float) -> None:
        now = self._clock = self._clock + dt
        self._jolts = [(pixels, start, end) for pixels, start, end in self._jolts if now < end]
        reach = sum(pixels * (end - now) / (end - start) for pixels, start, end in self._jolts)
        self.offset = round(reach * math.sin(83 * now)), round(reach * math.cos(59 * now))  # about 13 and 9 Hz
