from architect.host import Camera

GAME = """
    @Component
    class Position:
        x: float = 0.0
        y: float = 0.0

    @Subsystem
    class Walk:
        def __init__(self, world: World):
            world.spawn(Position())

        @Sched.Tick()
        @Query(Position)
        def walk(self, at):
            at.x = 10
"""


def test_the_camera_goes_on_following_a_component_whose_class_is_replaced(project):
    manager = project.start(GAME)
    manager.get(Camera).follow(manager.world.components['Position'])
    manager.render()
    project.reload('= 10', '= 20')
    manager.tick(2)
    manager.render()
    assert manager.get(Camera).x == 20
