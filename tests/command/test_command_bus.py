import pytest

from architect import CommandBus, Subsystem, SubsystemManager, UsageError


def test_results_come_in_the_order_registered():
    with SubsystemManager() as manager:
        manager.bus.register('f', lambda x, name: (x, name))
        second = manager.bus.register('f', lambda x, name: -x)
        assert manager.bus.execute('f', 1, name='a') == [(1, 'a'), -1]
        second.cancel()
        assert manager.bus.execute('f', 1, name='a') == [(1, 'a')]
        assert manager.bus.execute('other') == []


def test_a_handler_ends_with_its_subsystem_and_is_not_doubled_by_a_reset():
    @Subsystem
    class Shop:
        def __init__(self, bus: CommandBus):
            bus.register('price', lambda: 3)

    with SubsystemManager(Shop) as manager:
        manager.request_reset()
        manager.tick()
        assert manager.bus.execute('price') == [3]
        manager.remove_subsystem(Shop)
        assert 'price' not in manager.bus


def test_handlers_added_or_removed_during_a_call_give_no_result():
    def first():
        second.cancel()
        manager.bus.register('f', lambda: 'late')
        return 'first'

    with SubsystemManager() as manager:
        manager.bus.register('f', first)
        second = manager.bus.register('f', lambda: 'second')
        assert manager.bus.execute('f') == ['first']


def test_a_logged_error_gives_none_and_the_rest_still_run(caplog):
    with SubsystemManager(conf={'ON_ERROR': 'log'}) as manager:
        manager.bus.register('f', lambda: 1 / 0)
        manager.bus.register('f', lambda: 2)
        assert manager.bus.execute('f') == [None, 2]
    assert 'ZeroDivisionError' in caplog.text


@pytest.mark.parametrize(('name', 'handler'), [(print, 'f'), ('f', 3)])
def test_a_bad_name_or_handler_is_refused(name, handler):
    with SubsystemManager() as manager, pytest.raises(UsageError):
        manager.bus.register(name, handler)


def test_an_error_names_the_handler(start_manager):
    def divide():
        return 1 / 0

    bus = start_manager().bus
    bus.register('f', divide)
    with pytest.raises(ZeroDivisionError) as raised:
        bus.execute('f')
    assert raised.value.__notes__ == ['in divide']
