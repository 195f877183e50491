"""Loops that drive a manager. The core never sleeps or reads a clock; a host does."""

from .headless import run_realtime
from .threads import offload_threads

__all__ = ['offload_threads', 'run_realtime']
