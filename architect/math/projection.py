"""Between the world and the screen.

`camera` is `projection * view`, with depth from -1 to 1 as `glm.perspective` and `glm.ortho` make it. `size` is the
screen's, in pixels. Pixels count from the top left corner, rightward and downward.
"""

from pyglm import glm
from pyglm.glm import dmat4, dvec3, dvec4, mat4, vec2, vec3

from ..base.errors import UsageError
from .ray import Ray

Pair = vec2 | tuple[float, float]

_ROUNDING = 1e-5  # keeps a point on the near plane visible, as a 2D game's often are


def world_to_screen(point: vec2 | vec3, camera: mat4, size: Pair) -> vec2 | None:
    """The pixel that shows a point, which may be off the screen. None behind the camera's near plane."""
    width, height = _checked(size)
    clip = dmat4(camera) * dvec4(point[0], point[1], point[2] if len(point) > 2 else 0, 1)
    if clip.w <= 0 or clip.z < -clip.w * (1 + _ROUNDING):
        return None
    return vec2((1 + clip.x / clip.w) * width / 2, (1 - clip.y / clip.w) * height / 2)


def screen_to_ray(pixel: Pair, camera: mat4, size: Pair) -> Ray[vec3]:
    """The ray of all the points that a pixel shows. It starts on the near plane."""
    width, height = _checked(size)
    if not abs(glm.determinant(dmat4(camera))) > 0:
        raise UsageError("The camera's matrix has no inverse.\n  Look for a zoom of 0, or a view along its own up.")
    inverse = glm.inverse(dmat4(camera))
    x, y = 2 * pixel[0] / width - 1, 1 - 2 * pixel[1] / height
    # Depth 0 rather than 1, since the far plane may be at infinity.
    near, further = (dvec3(point) / point.w for point in (inverse * dvec4(x, y, depth, 1) for depth in (-1, 0)))
    return Ray(vec3(near), vec3(further - near))


def screen_to_world(
    pixel: Pair, camera: mat4, size: Pair, *, normal: vec3 | None = None, through: vec3 | None = None
) -> vec3 | None:
    """The point under a pixel on a plane, which is z = 0 by default. None where the pixel doesn't show the plane."""
    ray = screen_to_ray(pixel, camera, size)
    through, normal = vec3() if through is None else through, vec3(0, 0, 1) if normal is None else normal
    if abs(glm.dot(through - ray.origin, normal)) < _ROUNDING * glm.length(normal):
        return ray.origin
    hit = ray.hit_plane(through, normal)
    return hit.point if hit else None


def _checked(size: Pair) -> tuple[float, float]:
    if len(size) != 2 or not (size[0] > 0 and size[1] > 0):
        raise UsageError(f"A screen's size is a width and a height above 0, not {tuple(size)}.")
    return size[0], size[1]
