"""State trees: state machines whose states may hold other states.

    door = StateTree([StateNode('shut', on={'push': 'open'}), StateNode('open', on={'push': 'shut'})])
    door.send('push')
    door.path  # 'open'

A tree needs no manager. The plugin '$vendor.fsm' runs one for each entity.
"""

from .node import StateNode
from .state import TreeState
from .tree import StateTree

__all__ = ['StateNode', 'StateTree', 'TreeState']
