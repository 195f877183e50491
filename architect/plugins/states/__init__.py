"""Game states, such as the title, playing, paused and game over.

    PLUGIN_SETTINGS = {'states': {'names': ['title', 'playing', 'playing.paused'], 'paused': ['playing.paused']}}

A dot puts one state within another, so the game is still in 'playing' while it is in 'playing.paused'. `States` changes
the state, `@InState`, `@OnEnter` and `@OnExit` tie code to it, and `StateScoped` ties an entity to it.
"""

from .marks import InState, OnEnter, OnExit
from .service import GameState, States, StateScoped, StatesPlugin

__all__ = ['GameState', 'InState', 'OnEnter', 'OnExit', 'StateScoped', 'States', 'StatesPlugin']
