import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import DeclarationError, Plugin, PluginBase, PluginError, Sched, Subsystem, SubsystemManager, World


def plugin(name, version='1.0', **options):
    return Plugin(name, version, **options)(type(name.title(), (PluginBase,), {}))


def order(*plugins):
    default, *others = SubsystemManager(*plugins).start().plugins
    assert default == 'event'
    return others


def recorder(name, log, fails=None):
    def note(hook):
        log.append(f'{name}.{hook}')
        if hook == fails:
            raise RuntimeError(hook)

    @Plugin(name)
    class Recorder(PluginBase):
        def on_create(self):
            note('create')

        def on_attach(self, manager):
            manager.events.on('Ping', lambda event: log.append(f'{name}.ping'))
            note('attach')

        def on_ready(self, manager):
            note('ready')

        def on_destroy(self):
            note('destroy')

    return Recorder


def test_two_plugins_that_need_a_third_attach_after_it():
    assert order(plugin('b', deps=['c']), plugin('a', deps=['c']), plugin('c')) == ['c', 'b', 'a']


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.permutations('abcdef'), st.sets(st.tuples(st.sampled_from('abcdef'), st.sampled_from('abcdef'))))
def test_of_the_plugins_that_could_attach_the_first_listed_does(listed, edges):
    needs = {name: sorted(need for needer, need in edges if needer == name and need < name) for name in listed}
    expected = []
    for _ in listed:
        expected.append(next(name for name in listed if name not in expected and set(needs[name]) <= set(expected)))
    assert order(*(plugin(name, deps=needs[name]) for name in listed)) == expected


def test_after_orders_but_needs_nothing():
    assert order(plugin('a', after=['b', 'absent']), plugin('b')) == ['b', 'a']


@pytest.mark.parametrize(
    ('wanted', 'version'), [('>=1.0', '1.0'), ('>=1.9,<2', '1.10'), ('~=1.2', '1.9'), ('*', '0.1'), ('>=1', '2.0rc1')]
)
def test_a_version_inside_its_range_attaches(wanted, version):
    assert order(plugin('a', deps={'b': wanted}), plugin('b', version)) == ['b', 'a']


@pytest.mark.parametrize(('wanted', 'version'), [('>=1.10', '1.9'), ('<2', '2.0'), ('~=1.2', '2.0'), ('!=1.1', '1.1')])
def test_a_version_outside_its_range_is_refused(wanted, version):
    with pytest.raises(PluginError, match=f"'a'.*lifecycle.py.* needs b{wanted}, but b is at {version}"):
        order(plugin('a', deps={'b': wanted}), plugin('b', version))


@pytest.mark.parametrize('option', ['deps', 'after'])
@pytest.mark.parametrize('ring', ['a', 'ab', 'abc'])
def test_a_cycle_is_printed_link_by_link(ring, option):
    plugins = [plugin(name, **{option: [other]}) for name, other in zip(ring, ring[1:] + ring[0], strict=True)]
    with pytest.raises(PluginError, match=f': {" -> ".join(ring + ring[0])}\\.'):
        order(plugin('bystander', deps=['a']), *plugins)


def test_a_missing_dependency_is_refused_with_a_hint():
    with pytest.raises(PluginError, match=r"(?s)needs 'daynite'.*Did you mean 'daynight'"):
        order(plugin('weather', deps=['daynite']), plugin('daynight'))


def test_two_plugins_of_one_name_are_refused_and_one_given_twice_is_not():
    twice = plugin('a')
    assert order(twice, twice) == ['a']
    with pytest.raises(PluginError, match="Two plugins are named 'a'"):
        order(twice, plugin('a'))


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        ({'version': 'one'}, 'A version is like'),
        ({'version': 1.0}, 'A version is like'),
        ({'deps': {'b': '1.0'}}, 'a range like'),
        ({'deps': {'b': ['>=1']}}, 'a range like'),
        ({'deps': 'b'}, 'takes a list for deps='),
        ({'deps': None}, 'takes a list for deps='),
        ({'deps': {'b', 'c'}}, 'takes a list for deps='),
        ({'after': 'b'}, 'takes a list for after='),
        ({'after': [PluginBase]}, 'bare name'),
        ({'after': ['$user.b']}, 'bare name'),
        ({'dep': ['b']}, "Did you mean 'deps'"),
    ],
)
def test_a_bad_option_is_refused_at_its_line(options, message):
    with pytest.raises(DeclarationError, match=f'(?s)lifecycle.py.*{message}'):
        Plugin('a', **options)


def test_a_plugin_needs_a_name_and_the_base():
    with pytest.raises(DeclarationError, match='needs a name first'):
        Plugin(PluginBase)
    with pytest.raises(DeclarationError, match='must inherit from PluginBase'):
        Plugin('a')(type('A', (), {}))


def test_hooks_run_in_the_written_order():
    log = []

    @Subsystem
    class Game:
        def on_ready(self):
            log.append('game.ready')

        def on_destroy(self):
            log.append('game.destroy')

    manager = SubsystemManager(Game, recorder('a', log), recorder('b', log))
    manager.INITIALIZED.on(lambda _: log.append('INITIALIZED'))
    manager.PRELOADED.on(lambda _: log.append('PRELOADED'))
    manager.start().stop()
    assert ' '.join(log) == (
        'INITIALIZED a.create b.create a.attach b.attach game.ready a.ready b.ready PRELOADED '
        'game.destroy b.destroy a.destroy'
    )


@pytest.mark.parametrize('policy', ['raise', 'log'])
@pytest.mark.parametrize(('hook', 'destroyed'), [('create', ''), ('attach', 'a'), ('ready', 'cba'), ('destroy', 'cba')])
def test_a_plugin_that_raises_leaves_nothing_attached(hook, destroyed, policy):
    log = []
    plugins = recorder('a', log), recorder('b', log, fails=hook), recorder('c', log)
    manager = SubsystemManager(*plugins, conf={'ON_ERROR': policy})
    with pytest.raises(RuntimeError, match=f'in Recorder.on_{hook}'):
        manager.start().stop()
    manager.events.emit('Ping')
    assert [entry for entry in log if entry.endswith(('destroy', 'ping'))] == [f'{n}.destroy' for n in destroyed]
    assert not manager.plugins
    assert not manager.running


def test_a_mistake_in_one_plugin_is_found_before_any_is_created():
    log, wrong = [], plugin('b')
    wrong.on_atach = lambda self: None
    with pytest.raises(DeclarationError):
        order(recorder('a', log), wrong)
    assert log == []


def test_a_plugin_has_marks_and_a_constructor_like_a_subsystems():
    clock = plugin('clock')

    @Plugin('weather', deps=['clock'])
    class Weather(PluginBase):
        def __init__(self, world: World, needed: clock):
            self.given, self.ticks = (world, needed), 0

        @Sched.Tick()
        def count(self):
            self.ticks += 1

    first, second = (SubsystemManager(Weather, clock).start() for _ in range(2))
    first.tick(3)
    assert first.get(Weather).given == (first.world, first.plugins['clock'])
    assert (first.plugins['weather'].ticks, second.plugins['weather'].ticks) == (3, 0)
