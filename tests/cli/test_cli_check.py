def test_check_lists_tasks_in_running_order_and_each_query_without_a_tick(project, architect):
    project(
        """
        @Component
        class Body:
            pass

        @Subsystem
        class Game:
            def __init__(self, world: World):
                world.spawn(Body())

            @Sched.Tick(after='Game.early', always=True)
            def late(self):
                raise AssertionError

            @Sched.Tick(when=lambda: True)
            def early(self): ...

            @Sched.Fixed(0.5)
            @Query('<+Body>')
            def slow(self): ...

            @Sched.Render()
            def draw(self): ...
        """,
        "MOD_NAME = '[/bold]'",
    )
    result = architect('check')
    assert result.returncode == 0
    assert result.stdout.split('\n\n') == [
        'Plugins, in attach order\n  event  1.0.0  $vendor.event',
        'Subsystems\n  Game  game.py:6',
        'Each tick (20 Hz)\n'
        '  Update  Game.early  game.py:15  conditional\n'
        '  Update  Game.late   game.py:11  also while paused',
        'Every 0.5 s\n  Update  Game.slow  game.py:18',
        'Each frame\n  Update  Game.draw  game.py:22',
        'Queries\n  Game.slow  <+Body>  per entity  1 match',
        '[/bold] 0.0.0 boots and stops without a mistake.\n',
    ]


def test_check_fails_on_an_error_that_the_project_would_only_log(project, architect):
    project(
        """
        @Subsystem
        class Game(ServerSubsystem):
            def on_ready(self):
                self.events.emit('Begun')

            @EventListener('Begun')
            def begin(self):
                raise ValueError('no level')
        """,
        "ON_ERROR = 'log'",
    )
    result = architect('check')
    assert result.returncode == 1
    assert 'ValueError: no level' in result.stderr
