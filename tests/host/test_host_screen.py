"""Fullscreen, vsync and the logical size."""

from types import SimpleNamespace

import pygame
import pytest

from architect import UsageError
from architect.host import Display, FocusLost, MouseDown, MouseMoved, TouchMoved, Window, WindowResized


def post(kind, **fields):
    pygame.event.post(pygame.event.Event(kind, **fields))


def shown_boxes(color):
    mask = pygame.mask.from_threshold(pygame.display.get_surface(), color, (1, 1, 1))
    return [tuple(box) for box in mask.get_bounding_rects()]


@pytest.mark.parametrize(
    ('size', 'integer_scale', 'picture'),
    [
        ((40, 20), False, (0, 25, 100, 50)),
        ((40, 20), True, (10, 30, 80, 40)),
        ((10, 20), False, (25, 0, 50, 100)),
        ((400, 200), True, (0, 25, 100, 50)),
        ((4000, 1), False, (0, 49, 100, 1)),
    ],
)
def test_the_logical_size_is_scaled_to_fit_between_black_bars(play, size, integer_scale, picture):
    manager, window = play()
    window.background = 'red'
    window.frame(0)
    window.logical_size, window.integer_scale = size, integer_scale
    window.frame(0)
    assert window.surface.size == manager.get(Display).size == size
    assert shown_boxes('red') == [picture]


def test_pixels_stay_sharp_and_a_screenshot_has_the_logical_size(play, tmp_path):
    _, window = play()
    window.logical_size = 10, 5
    window.add_renderer(lambda canvas: canvas.surface.set_at((2, 1), 'red'))
    window.frame(0)
    assert shown_boxes('red') == [(20, 35, 10, 10)]
    window.screenshot(tmp_path / 'shot.png')
    assert pygame.image.load(tmp_path / 'shot.png').size == (10, 5)


def test_the_mouse_and_fingers_are_in_logical_pixels(play):
    manager, window = play()
    window.logical_size = 20, 10
    window.frame(0)
    heard = []
    for kind in MouseDown, MouseMoved, TouchMoved:
        manager.events.on(kind, heard.append)
    post(pygame.MOUSEBUTTONDOWN, button=1, pos=(99, 24))  # on the bar
    post(pygame.MOUSEMOTION, pos=(14, 35), rel=(1, -10))
    post(pygame.FINGERMOTION, finger_id=1, x=0.25, y=0.75, dx=0.5, dy=0.25)
    window.frame(0)
    assert heard == [MouseDown('left', (19, -1)), MouseMoved((2, 2), (0.2, -2)), TouchMoved(1, (5, 10), (10, 5))]
    assert manager.get(Display).mouse == (2, 2)


def test_the_game_is_told_of_each_change_of_the_size_that_it_draws_at(play):
    manager, window = play()
    desktop, sizes = manager.get(Display).desktop_size, []
    manager.events.on(WindowResized, lambda event: sizes.append((event.width, event.height)))
    for window.fullscreen, window.logical_size, expected in [
        (True, None, [desktop]),
        (True, (20, 10), [(20, 10)]),
        (False, (20, 10), []),
        (True, (20, 10), []),
        (False, None, [(100, 100)]),
    ]:
        sizes.clear()
        window.frame(0)
        assert (sizes, window.surface.size) == (expected, manager.get(Display).size)
        assert pygame.display.get_window_size() == (desktop if window.fullscreen else (100, 100))


@pytest.mark.parametrize(
    ('driver', 'flip_seconds', 'expected_sleep'),
    [('x11', 1 / 144, 0), ('x11', 0, 1 / 180), ('dummy', 0, 1 / 60)],
    ids=['working', 'ignored', 'no screen'],
)
def test_run_sleeps_only_if_vsync_does_not_wait(play, monkeypatch, driver, flip_seconds, expected_sleep):
    monkeypatch.setattr(pygame.display, 'get_driver', lambda: driver)
    manager, window = play()
    sleeps, flips = [], []
    clock = SimpleNamespace(sleep=sleeps.append, perf_counter=lambda: sum(sleeps + flips))
    monkeypatch.setattr('architect.host.media.window.time', clock)
    monkeypatch.setattr(pygame.display, 'flip', lambda: flips.append(flip_seconds))
    monkeypatch.setattr(pygame.display, 'get_desktop_refresh_rates', lambda: [60, 144])
    window.vsync = True
    window.run(until=lambda: manager.time.frame == 10)
    assert sleeps[2:] == pytest.approx([expected_sleep] * 8)
    assert pygame.display.is_vsync() == (driver == 'x11')


def test_the_window_that_vsync_replaces_does_not_report_a_lost_focus(play, monkeypatch):
    monkeypatch.setattr(pygame.display, 'get_driver', lambda: 'x11')
    manager, window = play()
    manager.events.on(FocusLost, (heard := []).append)
    window.vsync = True
    window.frame(0)
    assert heard == []
    post(pygame.WINDOWFOCUSLOST)
    window.frame(0)
    assert heard == [FocusLost()]


@pytest.mark.parametrize('size', [320, (320.0, 180), (0, 0), '320x180'])
def test_a_bad_logical_size_is_an_error_with_no_window(start_manager, size):
    with pytest.raises(UsageError, match='logical_size is a width and a height'):
        start_manager().get(Window).logical_size = size
