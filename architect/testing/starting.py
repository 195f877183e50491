"""The type of the pytest fixture. It has its own module so that it can be imported without pytest."""

from collections.abc import Mapping
from typing import Any, Protocol

from ..core.config.conf import ConfSource
from ..core.declarations import Side
from ..core.discovery.boot import Source
from ..core.manager import SubsystemManager


class StartManager(Protocol):
    """The type of the `start_manager` fixture, for annotating a test's parameter."""

    def __call__(
        self, *sources: Source, conf: ConfSource = None, side: Side = 'both', services: Mapping[Any, Any] | None = None
    ) -> SubsystemManager:
        """Returns a started manager, which stops after the test. It takes what `SubsystemManager` takes."""
