import math
import random

import pytest

from architect import UsageError
from architect.math import Box, Ray, RayHit, glm, mat4, screen_to_ray, screen_to_world, vec2, vec3, world_to_screen

SQUARE = Box(vec2(0, 0), vec2(2, 2))
SIZE = (800, 600)
VIEW = glm.lookAt(vec3(0, 0, 10), vec3(), vec3(0, 1, 0))
CAMERAS = {
    'perspective': glm.perspective(1, 4 / 3, 0.1, 100) * VIEW,
    'infinite': glm.infinitePerspective(1, 4 / 3, 0.1) * VIEW,
    'ortho': glm.ortho(-8, 8, -6, 6, 0.1, 100) * VIEW,
}


def test_a_box_includes_its_edges():
    assert [point in SQUARE for point in (vec2(2, 0), vec2(1, 2.1), vec2(math.nan))] == [True, False, False]
    assert SQUARE.overlaps(Box(vec2(2, 2), vec2(3, 3)))
    assert not SQUARE.overlaps(Box(vec2(0, 3), vec2(2, 4)))
    assert SQUARE.closest_point(vec2(5, 1)) == vec2(2, 1)
    assert SQUARE == Box.around(SQUARE.center, SQUARE.size) == Box.enclosing(vec2(2, 0), vec2(0, 2), vec2(1))


@pytest.mark.parametrize(
    ('origin', 'direction', 'hit'),
    [
        ((-3, 1), (5, 0), (3, (0, 1), (-1, 0))),
        ((1, 5), (0, -1), (3, (1, 2), (0, 1))),
        ((-3, 2), (1, 0), (3, (0, 2), (-1, 0))),  # along an edge
        ((0, 1), (1, 0), (0, (0, 1), (-1, 0))),  # from the surface
        ((1, 1), (1, 0), (0, (1, 1), (0, 0))),  # from inside
        ((-3, 3), (1, 0), None),  # parallel, beside it
        ((-3, 1), (-1, 0), None),
    ],
)
def test_a_ray_meets_a_box(origin, direction, hit):
    expected = hit and RayHit(hit[0], vec2(hit[1]), vec2(hit[2]))
    assert Ray(vec2(origin), vec2(direction)).hit_box(SQUARE) == expected


def test_a_ray_meets_a_sphere_and_a_plane_within_its_reach():
    ray, x = Ray(vec3(), vec3(1, 0, 0)), vec3(1, 0, 0)
    hit = RayHit(4, x * 4, -x)
    assert ray.hit_sphere(x * 5, 1, reach=4) == ray.hit_plane(x * 4, x * 3, reach=4) == ray.hit_plane(x * 4, -x) == hit
    assert ray.hit_box(Box.around(x * 5, vec3(2)), reach=4) == hit
    assert [ray.hit_sphere(x * 5, 1, reach=3), ray.hit_plane(x * 4, x, reach=3)] == [None] * 2
    assert ray.hit_box(Box(x * 4, x * 5), reach=3) is None
    assert [ray.hit_sphere(-x * 5, 1), ray.hit_plane(-x, x), ray.hit_plane(vec3(1), vec3(0, 1, 0))] == [None] * 3
    assert ray.hit_sphere(x, 2) == ray.hit_plane(x, vec3(0, 1, 0)) == RayHit(0, vec3(), vec3())


@pytest.mark.parametrize('kind', [vec2, vec3])
def test_hits_agree_with_walking_along_the_ray(kind):
    chance, hits = random.Random(1), 0

    def point():
        return kind(*(chance.choice([0, chance.uniform(-4, 4)]) for _ in kind()))

    for _ in range(150):
        ray, box, center = (
            Ray(point(), point() + kind(1, *[0] * (len(kind()) - 1))),
            Box.enclosing(point(), point()),
            point(),
        )
        gaps = {
            ray.hit_box: ((box,), lambda at, box=box: math.dist(at, box.closest_point(at))),
            ray.hit_sphere: ((center, 2), lambda at, center=center: max(math.dist(at, center) - 2, 0)),
        }
        for test, (shape, gap) in gaps.items():
            hit = test(*shape)
            before = min(hit.distance - 1e-3, 14) if hit else 14
            assert all(gap(ray.at(step / 10)) > 0 for step in range(math.ceil(before * 10)))
            if hit:
                hits += 1
                assert gap(hit.point) < 1e-4
                assert math.dist(hit.point, ray.at(hit.distance)) < 1e-4
                assert glm.dot(hit.normal, ray.direction) <= 1e-6
    assert hits > 50


@pytest.mark.parametrize('camera', CAMERAS.values(), ids=CAMERAS)
def test_the_screen_has_its_origin_top_left_and_shows_nothing_behind(camera):
    assert world_to_screen(vec3(), camera, SIZE) == vec2(400, 300)
    pixel = world_to_screen(vec3(1, 1, 0), camera, SIZE)
    assert pixel.x > 400 > 300 > pixel.y
    assert [world_to_screen(vec3(1, 1, z), camera, SIZE) for z in (10, 11)] == [None, None]
    assert screen_to_world((400, 300), camera, SIZE, through=vec3(0, 0, 20)) is None


@pytest.mark.parametrize('camera', CAMERAS.values(), ids=CAMERAS)
def test_a_point_comes_back_from_its_pixel(camera):
    chance = random.Random(2)
    for _ in range(100):
        point = vec3(*(chance.uniform(-8, 8) for _ in range(3)))
        pixel = world_to_screen(point, camera, SIZE)
        assert math.dist(screen_to_world(pixel, camera, SIZE, through=point), point) < 1e-3
        assert screen_to_ray(pixel, camera, SIZE).hit_sphere(point, 0.01)


@pytest.mark.parametrize('depth', [(), (0, 100), (0, 3)])
def test_a_flat_game_needs_no_z(depth):
    camera = glm.ortho(0, 80, 60, 0, *depth)
    assert tuple(world_to_screen(vec2(10, 20), camera, SIZE)) == pytest.approx((100, 200))
    assert tuple(screen_to_world((100, 200), camera, SIZE)) == pytest.approx((10, 20, 0), abs=1e-5)


@pytest.mark.parametrize(
    ('call', 'message'),
    [
        (lambda: Box(vec2(1), vec2()), 'Box.enclosing'),
        (lambda: Box(vec2(), vec3()), 'both 2D or both 3D'),
        (lambda: Box.enclosing(vec2(), vec3()), 'both 2D or both 3D'),
        (lambda: vec3() in SQUARE, '2D box'),
        (lambda: Ray(vec2(), vec2()), 'not zero'),
        (lambda: Ray(vec3(), vec3(1)).hit_box(SQUARE), '3D ray'),
        (lambda: Ray(vec2(), vec2(1)).hit_sphere(vec2(), -1), 'radius'),
        (lambda: Ray(vec2(), vec2(1)).hit_plane(vec2(), vec2()), 'normal'),
        (lambda: world_to_screen(vec3(), mat4(), (0, 600)), 'above 0'),
        (lambda: screen_to_ray((0, 0), mat4(0), SIZE), 'no inverse'),
    ],
)
def test_bad_geometry_is_refused(call, message):
    with pytest.raises(UsageError, match=message):
        call()
