"""Loops that drive a manager. The core never sleeps or reads a clock; a host does."""

from .headless import run_realtime

__all__ = ['run_realtime']
