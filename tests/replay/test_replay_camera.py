import pygame

from architect import Component, EventListener, Query, Sched, Subsystem, SubsystemManager, World
from architect.host import Camera, MouseDown, Window, open_window
from architect.replay import record, replay


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


@Subsystem
class Game:
    def __init__(self, world: World, window: Window, camera: Camera):
        self.world, self.window, self.camera = world, window, camera
        window.logical_size = 320, 180
        camera.follow(world.spawn(Position()), smoothing=0.2)

    @Sched.Tick()
    @Query(Position)
    def drift(self, at):
        at.x += 5

    @EventListener()
    def click(self, event: MouseDown):
        self.world.spawn(Position(*self.camera.to_world(event.position)))
        self.camera.shake(10)
        self.window.fullscreen ^= True
        self.window.logical_size = None if len(self.world) == 4 else (320, 180)


def test_clicks_land_alike_through_a_moving_camera_and_a_changing_window(file):
    with record(manager := SubsystemManager(Game), file), open_window(manager) as window:
        for _ in range(6):
            pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(700, 100)))
            window.frame(0.03)
            window.frame(0.04)
    again = replay(file, None, Game)
    assert len(again.world) == 7
    assert list(again.world.query(Position)) == list(manager.world.query(Position))
