"""Vectors, interpolation, easings, curves and geometry.

The vector types are PyGLM's own, so every function of `glm` works on them. They are mutable, and hold 32-bit floats.
"""

from pyglm import glm
from pyglm.glm import mat4, quat, vec2, vec3, vec4

from .blend import clamp, inverse_lerp, lerp, smoothstep
from .box import Box
from .curve import Curve, Key
from .easing import Ease
from .projection import screen_to_ray, screen_to_world, world_to_screen
from .ray import Ray, RayHit
from .vectors import normalize

__all__ = [
    'Box',
    'Curve',
    'Ease',
    'Key',
    'Ray',
    'RayHit',
    'clamp',
    'glm',
    'inverse_lerp',
    'lerp',
    'mat4',
    'normalize',
    'quat',
    'screen_to_ray',
    'screen_to_world',
    'smoothstep',
    'vec2',
    'vec3',
    'vec4',
    'world_to_screen',
]
