import subprocess
import sys

import pytest

from architect import DeclarationError, Subsystem, SubsystemManager, UsageError
from architect.level import DataError, DataFiles
from architect.ui import ObservableList, Signal, UiDef, UiSubsystem


def hud(path):
    @UiDef(path)
    class Hud(UiSubsystem):
        def on_init(self):
            self.health, self.things, self.plain = Signal(3), ObservableList([1j]), set()

        def attack(self): ...
        def use(self, item): ...

    return Hud


@pytest.mark.parametrize(
    ('widget', 'advice'),
    [
        ('{type: buton}', "Did you mean 'button'?"),
        ('{text: Hi}', "needs a 'type'"),
        ('label', 'expected a widget'),
        ('{type: label, txt: Hi}', "Did you mean 'text'?"),
        ('{type: label, text: Hello, stranger}', 'Put text that has a comma in quotes'),
        ('{type: label, colour: red}', "Did you mean 'color'?"),
        ('{type: label, color: gren}', "Did you mean 'green'?"),
        ('{type: label, color: [1, 2, 300]}', 'is not a colour'),
        ('{type: label, color: [1, 2]}', 'expected'),
        ('{type: label, anchor: centre}', "Did you mean 'center'?"),
        ('{type: label, width: wide}', "or 'fill'"),
        ('{type: label, width: 99999}', 'to 8192'),
        ('{type: label, at: 3}', 'expected'),
        ('{type: label, text: HP $helth}', "Did you mean 'health'?"),
        ('{type: label, text: $offers}', 'on_open is too late'),
        ('{type: label, text: $time.pased}', "Did you mean 'paused'?"),
        ('{type: label, text: "${health + 1}"}', 'only a name'),
        ('{type: label, text: $manager.__class__}', 'is private'),
        ('{type: label, text: $attack}', 'Make it a property'),
        ('{type: label, text: $item}', "only in the 'row'"),
        ('{type: label, visible: $health > 1}', 'nothing is evaluated'),
        ('{type: bar}', "needs 'value'"),
        ('{type: button, on_click: atack}', "Did you mean 'attack'?"),
        ('{type: button, on_click: use}', "takes 'item', which nothing supplies here"),
        ('{type: button, on_click: }', 'no public method'),
        ('{type: list, items: $plain, row: {type: label}}', 'a set is not a list'),
        ('{type: list, items: things, row: {type: label}}', 'such as $items'),
        ('{type: label, id: first}', 'used twice'),
    ],
)
def test_a_mistake_stops_the_boot_with_its_file_line_and_fix(layout, widget, advice):
    path = layout(f'widgets:\n  - {{type: label, id: first}}\n  - {widget}')
    with pytest.raises(DataError) as caught:
        SubsystemManager(hud(path)).start()
    [problem] = caught.value.problems
    assert (problem.file, problem.line) == (path, 3)
    assert advice in problem.message


@pytest.mark.parametrize(('key', 'meant'), [('esacpe', 'escape'), ('spase', 'space')])
def test_a_key_that_no_keyboard_has_is_a_mistake(layout, key, meant):
    with pytest.raises(DataError, match=rf"(?s)ui\.yaml:1: .*Did you mean '{meant}'"):
        SubsystemManager(hud(layout(f'keys: {{{key}: attack}}'))).start()


def test_check_finds_every_mistake_without_loading_pygame(project):
    folder = project(
        {
            'conf.py': "MOD_CLIENT_MODULES = ['hud']",
            'hud.py': """
                from architect.ui import UiDef, UiSubsystem
                @UiDef('hud.yaml', kind='modal')
                class Hud(UiSubsystem): ...
                """,
            'hud.yaml': 'widgets:\n- type: lable\n- {type: button, on_click: clos}',
        }
    )
    script = "import sys; sys.modules['pygame'] = None; from architect.cli import main; sys.exit(main(['check']))"
    result = subprocess.run([sys.executable, '-c', script], cwd=folder, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    for expected in ('hud.yaml:2', "'label'", 'hud.yaml:3', "'close'"):
        assert expected in result.stderr


def test_a_name_that_an_item_lacks_is_reported_at_its_line(layout, play):
    path = layout('widgets:\n- type: list\n  items: $things\n  row: {type: label, text: $item.reel}')
    with pytest.raises(DataError, match=r"ui\.yaml:4: \$item\.reel: complex has no 'reel'\.\n  Did you mean 'real'"):
        play(hud(path))


def test_a_reload_shows_the_new_layout_and_a_bad_one_keeps_the_old(layout, play):
    player = play(Hud := hud(layout('widgets: [{type: label, id: a, text: Old}]')))
    layout('widgets: [{type: label, id: a, text: New $health}]')
    player.get(DataFiles).reload()
    assert player.get(Hud).widget('a').text == 'New 3'
    layout('widgets: [{type: label, id: a, text: $gone}]')
    with pytest.raises(DataError):
        player.get(DataFiles).reload()
    assert player.get(Hud).widget('a').text == 'New 3'


def test_misused_decorators_say_what_to_write():
    with pytest.raises(DeclarationError, match='subclass of UiSubsystem'):
        UiDef('a.yaml')(type('Plain', (), {}))
    with pytest.raises(DeclarationError, match="Did you mean 'modal'"):
        UiDef('a.yaml', kind='modl')
    with pytest.raises(DeclarationError, match='needs a layout file'):
        UiDef(type('Bare', (UiSubsystem,), {}))
    with pytest.raises(DeclarationError, match='Mark it with @UiDef'):
        SubsystemManager(Subsystem(type('Blank', (UiSubsystem,), {}))).start()


def test_there_are_no_widgets_without_a_window(layout):
    with SubsystemManager(Hud := hud(layout('widgets: [{type: label, id: a}]'))) as manager:
        manager.render()
        with pytest.raises(UsageError, match='open_window'):
            manager.get(Hud).widget('a')


def test_a_ui_subsystem_without_its_decorator_is_told_of_uidef(project):
    folder = project(
        {'conf.py': "MOD_MODULES = ['hud']", 'hud.py': 'from architect.ui import *\nclass Hud(UiSubsystem): ...'}
    )
    with pytest.raises(DeclarationError, match='Mark it with @UiDef'):
        SubsystemManager(conf=folder).start()


def test_one_key_in_two_spellings_is_a_mistake(layout):
    with pytest.raises(DataError, match="'f5' is given twice"):
        SubsystemManager(hud(layout('keys: {f5: attack, F5: attack}'))).start()


@pytest.mark.parametrize(
    ('name', 'text'),
    [
        ('ui.csv', 'type,id,text,at\nlabel,a,Hi,"8, 9"'),
        ('ui.json', '{"widgets": [{"type": "label", "id": "a", "text": "Hi", "at": [8, 9]}]}'),
        ('ui.toml', '[[widgets]]\ntype = "label"\nid = "a"\ntext = "Hi"\nat = [8, 9]'),
    ],
)
def test_a_layout_may_be_in_any_format(tmp_path, play, name, text):
    (tmp_path / name).write_text(text)
    label = play(Hud := hud(tmp_path / name)).get(Hud).widget('a')
    assert (label.text, label.rect.topleft) == ('Hi', (8, 9))
