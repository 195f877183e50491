"""Saving a game, and moving entities between games.

    with Store('game.db') as store:
        store.save(manager)
        store.load(manager)

`snapshot` and `restore` turn a whole game into bytes and back, and `export_entities` and `import_entities` a group of
entities. They need no file. A `Store` keeps such bytes in SQLite, beside small values such as settings.

A `Checkpoint` keeps a game's state in memory and restores it in place, for rewinding and for running ticks again.
"""

from ..base.checkpoints import Checkpointed, OnCheckpointRestored
from ..component.transient import Transient
from .autosave import autosave
from .checkpoint import Checkpoint
from .format import DamagedSaveError, NewerSaveError, SaveError
from .groups import export_entities, import_entities
from .location import save_path
from .snapshots import restore, snapshot
from .store import SlotInfo, Store

__all__ = [
    'Checkpoint',
    'Checkpointed',
    'DamagedSaveError',
    'NewerSaveError',
    'OnCheckpointRestored',
    'SaveError',
    'SlotInfo',
    'Store',
    'Transient',
    'autosave',
    'export_entities',
    'import_entities',
    'restore',
    'save_path',
    'snapshot',
]
