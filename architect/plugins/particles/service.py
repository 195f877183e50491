"""`Particles`."""

import math
from numbers import Integral
from typing import Any

from ... import Prediction, Service, SubsystemManager, UsageError
from ...host import Positions
from ...remote import Rpc
from .emitter import Emitter
from .system import ParticleBurst, ParticleSystem


@Service
class Particles:
    """The service that makes bursts of particles."""

    def __init__(self, manager: SubsystemManager, positions: Positions, prediction: Prediction) -> None:
        self._manager, self._positions, self._prediction = manager, positions, prediction

    @property
    def count(self) -> int:
        """The number of live particles in the last frame. It depends on the frames, so game logic must not use it."""
        system = self._manager.built(ParticleSystem)
        return system.count if system else 0

    def burst(self, at: Any, count: int, emitter: Emitter | None = None) -> None:
        """Gives off `count` particles at once, at a point or a position component. The emitter's `rate` is ignored.

        A server's burst shows on all of its clients. Raises `UsageError` for a bad argument.
        """
        if not isinstance(count, Integral) or count < 0 or not isinstance(emitter, Emitter | None):
            raise UsageError(
                f'A burst takes a whole number of particles and an Emitter, not {count!r} and {emitter!r}.\n'
                "  Write particles.burst(at, 40, Emitter(color='orange'))."
            )
        burst, manager = ParticleBurst(*self._point(at), int(count), emitter or Emitter()), self._manager
        if self._prediction.repeating:
            return
        if system := manager.built(ParticleSystem):
            system.add_burst(burst)
        if manager.side != 'client' and (rpc := manager.built(Rpc)):
            others = [caller for caller in rpc.callers if manager.side == 'server' or caller.id != rpc.id]
            if others:
                rpc.to(others).emit(burst)

    def _point(self, at: Any) -> tuple[float, float]:
        try:
            x, y, *_ = at if hasattr(at, '__len__') else (at.x, at.y) if hasattr(at, 'x') else self._positions.read(at)
            if math.isfinite(x + y):
                return x, y
        except (AttributeError, TypeError, ValueError):
            pass
        raise UsageError(f'A burst needs a point, not {at!r}.\n  Give two finite numbers, or a position component.')
