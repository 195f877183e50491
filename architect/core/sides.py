"""Shortcuts that start one side of a project."""

from .config.conf import ConfSource
from .discovery.boot import Source
from .manager import SubsystemManager


def create_server(conf: ConfSource = None, *sources: Source) -> SubsystemManager:
    """Returns a started manager for the server's side of a project."""
    return SubsystemManager(*sources, conf=conf, side='server').start()


def create_client(conf: ConfSource = None, *sources: Source) -> SubsystemManager:
    """Returns a started manager for the client's side of a project."""
    return SubsystemManager(*sources, conf=conf, side='client').start()
