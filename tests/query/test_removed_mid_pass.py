from architect import Component, Query, Sched, Subsystem, SubsystemManager


def test_a_subsystem_that_removes_itself_mid_pass_visits_no_despawned_entity():
    visited = []

    @Component
    class Fuse: ...

    @Subsystem
    class Bomb:
        @Sched.Tick()
        @Query('+Fuse')
        def explode(self, entity):
            visited.append(entity)
            manager.remove_subsystem(Bomb)
            manager.world.clear()

    with SubsystemManager(Bomb) as manager:
        first, _ = manager.world.spawn(Fuse()), manager.world.spawn(Fuse())
        manager.tick()
    assert visited == [first]
