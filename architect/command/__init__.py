"""Text commands, such as `give 7 sword 2`, for consoles, chat and admin tools."""

from .commands import Commands
from .mark import Command
from .sender import Sender
from .syntax import CommandError

__all__ = ['Command', 'CommandError', 'Commands', 'Sender']
