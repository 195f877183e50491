"""The pytest plugin. Every pytest run loads it where Architect is installed, so it adds one fixture and no hook."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from ..core.config.conf import Conf, ConfSource
from ..core.declarations import Side
from ..core.discovery.boot import Source
from ..core.manager import SubsystemManager
from .starting import StartManager


@pytest.fixture
def start_manager(tmp_path: Path) -> Iterator[StartManager]:
    """A function that takes the arguments of `SubsystemManager`, and returns a started manager.

    All its managers stop after the test, newest first. They share a temporary `SAVE_FILE`, so that no test touches the
    game's real saves.
    """
    with ExitStack() as started:

        def start(
            *sources: Source, conf: ConfSource = None, side: Side = 'both', services: Mapping[Any, Any] | None = None
        ) -> SubsystemManager:
            if not (isinstance(conf, dict) and 'SAVE_FILE' in conf):
                conf = Conf(conf, overrides={'SAVE_FILE': tmp_path / 'saves.db'})
            return started.enter_context(SubsystemManager(*sources, conf=conf, side=side, services=services))

        yield start
