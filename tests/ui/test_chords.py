import pytest

from architect.host import FocusLost, KeyDown, KeyUp
from architect.ui import UiDef, UiSubsystem


@pytest.mark.parametrize(
    ('before', 'called'),
    [
        ([], 'shop'),
        ([KeyDown('right ctrl')], 'save'),
        ([KeyDown('left shift')], 'shop'),
        ([KeyDown('left ctrl'), KeyUp('left ctrl')], 'shop'),
        ([KeyDown('left ctrl'), FocusLost()], 'shop'),
    ],
)
def test_a_chord_wins_over_the_plain_key_even_of_a_higher_screen(start_manager, layout, before, called):
    calls = []

    @UiDef(layout('keys: {Ctrl+S: save}', 'hud.yaml'))
    class Hud(UiSubsystem):
        def save(self):
            calls.append('save')

    @UiDef(layout('keys: {s: shop}', 'town.yaml'), kind='screen')
    class Town(UiSubsystem):
        def shop(self):
            calls.append('shop')

    manager = start_manager(Hud, Town)
    manager.get(Town).open()
    for event in *before, (press := KeyDown('s')):
        manager.events.emit(event)
    assert (calls, press.prevented) == ([called], True)
