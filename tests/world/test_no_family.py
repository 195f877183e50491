import pytest

from architect import Component, DeclarationError, World
from architect.level import Templates
from architect.persistent import restore, snapshot
from architect.testing import connect


@Component(family=False, replicate=True)
class Meter:
    level: float = 0.0


@Component
class Hunger(Meter):
    pass


@Component
class Thirst(Meter):
    pass


def test_subclasses_stand_apart_and_each_founds_a_family():
    @Component
    class Craving(Hunger):
        pass

    world, heard = World(), []
    world.on_add(Meter, lambda entity, meter: heard.append(meter))
    camel = world.spawn(Hunger(1), Thirst(2))
    assert len(world.query(Meter)) == 0
    world.add(camel, Meter(3))
    world.add(camel, Craving(4))
    assert (world.components_of(camel), heard) == ([Craving(4), Meter(3), Thirst(2)], [Meter(3)])


def test_a_member_of_a_family_cannot_leave_it():
    with pytest.raises(DeclarationError, match="can't say family=False"):

        @Component(family=False)
        class Craving(Hunger):
            pass


def test_they_stay_apart_in_templates_saves_and_on_clients(start_manager, tmp_path):
    (tmp_path / 'camels.yaml').write_text("""
    camel: {components: {Meter: {level: 1}, Hunger: {level: 2}}}
    dry_camel: {extends: camel, components: [Thirst]}
    """)
    first = start_manager(Meter, Hunger, Thirst, conf={'TEMPLATES': [str(tmp_path)]})
    server, client = (start_manager(Meter, Hunger, Thirst, side=side) for side in ('server', 'client'))
    camel = first.get(Templates).spawn('dry_camel')
    server.get(Templates)
    restore(server, snapshot(first))
    cable = connect(server, client)
    cable.tick(2)
    assert client.world.components_of(camel) == [Hunger(2), Meter(1), Thirst(0)]
    server.world.remove(camel, Hunger)
    cable.tick(2)
    assert client.world.components_of(camel) == [Meter(1), Thirst(0)]


def test_the_base_migrates_the_saves_of_its_subclasses(start_manager):
    @Component(name='Meter', family=False, version=2)
    class Percent:
        percent: float = 0.0

        @staticmethod
        def migrate(data, version):
            return {'percent': data['level'] * 100}

    @Component(name='Hunger')
    class NewHunger(Percent):
        pass

    old, new = start_manager(Hunger), start_manager(NewHunger)
    camel = old.world.spawn(Hunger(0.5))
    restore(new, snapshot(old))
    restore(new, snapshot(new))
    assert new.world.get(camel, NewHunger).percent == 50
