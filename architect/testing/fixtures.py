"""The pytest plugin. Every pytest run loads it where Architect is installed, so it adds one fixture and no hook."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import pytest

from ..core.boot import Source
from ..core.conf import ConfSource
from ..core.manager import SubsystemManager
from ..core.subsystem import Side


@pytest.fixture
def start_manager() -> Iterator[Callable[..., SubsystemManager]]:
    """Takes what `SubsystemManager` takes, and returns a started manager. All stop after the test, newest first."""
    with ExitStack() as started:

        def start(
            *sources: Source, conf: ConfSource = None, side: Side = 'both', services: Mapping[Any, Any] | None = None
        ) -> SubsystemManager:
            return started.enter_context(SubsystemManager(*sources, conf=conf, side=side, services=services))

        yield start
