"""Schedulers and timers.

A `Scheduler` runs `Task`s phase by phase. The `TickScheduler` is the one to read first: its `_tick`
is the whole of a tick, in order.
"""
