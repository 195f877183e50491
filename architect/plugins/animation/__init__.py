"""Clips that turn a sprite sheet's frames and move components' fields along curves.

clips.add(Clip('walk', frames=range(4), fps=8, mode='loop', notifies=[(0.25, 'step')]))
animation.play(hero, 'walk', fade=0.1)
"""

from .clips import AnimationPlugin, Clip, Clips, PlayMode
from .system import AnimationSystem
from .tracks import AnimationFinished, AnimationInterrupted, AnimationNotify, Animator, Track

__all__ = [
    'AnimationFinished',
    'AnimationInterrupted',
    'AnimationNotify',
    'AnimationPlugin',
    'AnimationSystem',
    'Animator',
    'Clip',
    'Clips',
    'PlayMode',
    'Track',
]
