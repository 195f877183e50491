"""Particles: sparks, smoke and the like, which are only drawn.

    world.spawn(Position(), Emitter(rate=50, color='orange', additive=True))
    particles.burst(at, 40, Emitter(speed=(50, 200)))

An `Emitter` (`emitter.py`) says how particles move and look. `service.py` sends bursts, and `system.py` emits in each
frame. The particles are columns of NumPy arrays (`batch.py`), and their pictures are made on demand (`pictures.py`).
"""

from .emitter import Emitter
from .plugin import ParticlesPlugin
from .service import Particles

__all__ = ['Emitter', 'Particles', 'ParticlesPlugin']
__unscanned__ = ['batch', 'pictures']  # they import pygame
