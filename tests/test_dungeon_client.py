"""The dungeon's client, played through pygame's own events."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pygame
import pytest

from architect import SubsystemManager, create_client, create_server
from architect.host import Camera, GamepadDown, KeyDown, KeyUp, Sprite, open_window
from architect.persistent import restore, snapshot
from architect.plugins.health import Health
from architect.plugins.inventory import Inventory, Items
from architect.plugins.movement import Transform
from architect.plugins.text import Text
from architect.remote import Avatar, Rpc
from architect.testing import connect
from architect.ui import Screens

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
DUNGEON = ROOT / 'examples' / 'dungeon'
FRAME = 0.1


class Player:
    def __init__(self, manager, window, server=None):
        self.manager, self.world, self.window, self.server = manager, manager.world, window, server

    def wait(self, seconds=0.3):
        for _ in range(round(seconds / FRAME)):
            if self.server:
                self.server.advance(FRAME)
            if self.manager.running:
                self.window.frame(FRAME)

    def press(self, key, seconds=0.0):
        codes = {'key': pygame.key.key_code(key), 'scancode': getattr(pygame, f'KSCAN_{key.upper()}'), 'mod': 0}
        pygame.event.post(pygame.Event(pygame.KEYDOWN, codes))
        self.wait(seconds)
        pygame.event.post(pygame.Event(pygame.KEYUP, codes))
        self.wait(0.2)

    def click(self, widget):
        for kind in pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP:
            pygame.event.post(pygame.Event(kind, button=1, pos=widget.rect.center))
        self.wait()

    def widget(self, screen, id):
        return self.manager.get(screen).widget(id)

    @property
    def screens(self):
        return [type(screen).__name__ for screen in self.manager.get(Screens).stack]

    def my(self, component):
        return self.world.get(self.manager.get(Rpc).entity, component)

    def find(self, kind):
        return [entity for entity, look in self.world.query(self.world.components['Look']) if look.kind == kind]

    def stand_by(self, other, dx):
        there = self.world.get(other, Transform)
        self.my(Transform).x, self.my(Transform).y = there.x + dx, there.y
        self.wait(FRAME)

    def give(self, item_id, count=1):
        self.my(Inventory).add_item(self.manager.get(Items).stack(item_id, count))


@contextmanager
def playing(side='both', server=None):
    manager = SubsystemManager(conf=DUNGEON, side=side)
    with open_window(manager) as window:
        if server:
            connect(server, manager)
        player = Player(manager, window, server)
        player.wait()
        yield player


def test_a_round_of_talking_fighting_looting_shopping_and_sorting():
    with playing() as player:
        for key in 'e', '1':
            player.press(key)
        assert player.widget('Talk', 'line').text.startswith('Then take a potion')
        for key in 't', '2':
            player.press(key)
        assert player.screens == ['Trade']
        assert player.widget('Trade', 'notice').text == "You don't have enough gold."
        for key in 'escape', 'r':
            player.press(key)
        assert player.widget('Hud', 'notice').text == 'You are not hurt.'

        start = player.my(Transform).x
        player.press('d', 1)
        assert player.my(Transform).x == pytest.approx(start + 140, abs=15)

        slime, *others = player.find('slime')
        for other in others:
            player.world.despawn(other)
        player.stand_by(slime, -20)
        player.press('q')
        assert player.widget('Hud', 'nova').text == '[Q] Nova  8 s'
        player.press('space', 3)
        assert slime not in player.world
        assert 5 < player.my(Inventory).count('gold') == int(player.widget('Hud', 'gold').text)

        player.my(Health).current = 10
        player.press('r')
        assert player.widget('Hud', 'health').text == '71 / 120'
        assert player.widget('Hud', 'effects').text.startswith('Haste')

        player.give('gold', 30)
        player.give('potion')
        player.stand_by(*player.find('merchant'), 50)
        for key in 'e', 't':
            player.press(key)
        player.click(player.widget('Trade', 'wares').children[1].widget('buy'))
        for key in 'e', 'i':
            player.press(key)
        orders = []
        for _ in range(3):
            orders.append([row.item.name for row in player.widget('Bag', 'rows').children])
            player.press('o')
        assert orders[0] == ['Gold', 'Iron sword', 'Potion']
        assert orders[1][0] == 'Gold'
        assert orders[2] == ['Iron sword', 'Potion', 'Gold']


def test_the_pause_menu_stops_a_lone_players_game_and_can_quit_it():
    with playing() as player:
        player.press('escape')
        elapsed, place = player.manager.time.elapsed, player.my(Transform).point
        player.press('d', 0.3)
        assert (player.screens, player.manager.time.elapsed) == (['Pause'], elapsed)
        player.press('escape')
        assert player.manager.time.elapsed > elapsed
        assert (player.screens, player.my(Transform).point) == ([], place)
        player.press('escape')
        player.click(player.widget('Pause', 'quit'))
        assert not player.manager.running


def test_a_game_that_was_saved_from_the_pause_menu_goes_on_when_it_is_loaded(start_manager):
    paused, resumed = start_manager(conf=DUNGEON), start_manager(conf=DUNGEON)
    paused.get('Pause').open()
    restore(resumed, snapshot(paused))
    resumed.tick()
    assert (paused.time.paused, resumed.time.tick) == (True, 1)


def test_a_hero_dies_rises_slays_the_dragon_and_starts_anew():
    with playing() as player:
        (dragon,) = player.find('dragon')
        player.stand_by(dragon, -50)
        player.wait(1)
        player.press('escape')
        assert player.screens == ['GameOver']
        player.wait(3)
        player.press('r')
        assert (player.screens, player.my(Health).fraction) == ([], 1)

        player.give('dragonbane')
        player.world.get(dragon, Health).current = 1000
        player.stand_by(dragon, -150)
        player.press('q')
        player.stand_by(dragon, -50)
        player.press('space')
        player.wait(1.5)
        assert player.screens == ['Victory']
        player.click(player.widget('Victory', 'restart'))
        assert (player.screens, len(player.find('dragon')), player.my(Inventory).count('dragonbane')) == ([], 1, 0)
        start = player.my(Transform).y
        player.press('s', 0.3)
        assert player.my(Transform).y > start


def test_two_clients_on_one_server_see_each_other_move_and_neither_can_stop_the_other():
    with create_server(DUNGEON) as server, playing('client', server) as ash, create_client(DUNGEON) as briar:
        connect(server, briar)  # a process has one window, so this client's keys come as the host's events
        heroes = ash.manager.get(Rpc).entity, briar.get(Rpc).entity
        before = [server.world.get(hero, Transform).point for hero in heroes]
        briar.events.emit(KeyDown('w'))
        briar.tick()
        ash.press('d', 0.5)
        briar.events.emit(KeyUp('w'))
        for _ in range(3):
            briar.tick()
            ash.wait(FRAME)
        now = [server.world.get(hero, Transform).point for hero in heroes]
        assert now[0][0] > before[0][0] + 50
        assert now[1][1] < before[1][1] - 50
        for client in ash.manager, briar:
            assert [client.world.get(hero, Transform).point for hero in heroes] == now
        x, y = ash.manager.get(Camera).to_screen(now[1])
        tunic = ash.window.surface.get_at((round(x), round(y - 8)))
        assert ash.world.has(heroes[1], Sprite)
        assert tunic.b > 2 * tunic.r

        ash.press('escape')
        assert (ash.screens, ash.manager.time.paused) == (['Pause'], False)
        ash.click(ash.widget('Pause', 'restart'))
        assert ash.widget('Hud', 'notice').text == 'Others are still playing.'


def test_names_and_damage_are_shown_once_and_stay_out_of_a_save_that_a_server_loads(start_manager):
    with playing() as player:

        def texts():
            return sorted(text.text for _, text in player.world.query(Text))

        player.stand_by(player.find('slime')[0], -20)
        player.press('space')
        assert '16' in texts()
        saved = snapshot(player.manager)
        restore(player.manager, saved)
        player.stand_by(*player.find('merchant'), 50)
        player.wait(1.2)
        assert texts() == ['Cinder the dragon', 'Mabel the merchant']
    restore(server := start_manager(conf=DUNGEON, side='server'), saved)
    assert 'text' not in server.plugins


def test_the_prompts_name_the_buttons_of_the_device_that_was_used_last():
    with playing() as player:
        assert player.widget('Hud', 'nova').text == '[Q] Nova'
        player.manager.events.emit(GamepadDown('x', pad=0))
        player.wait()
        assert player.widget('Hud', 'nova').text == '[Y] Nova'


def test_the_demos_bot_can_join_the_dungeons_server():
    with create_server(DUNGEON) as server, create_client(ROOT) as bot:
        cable = connect(server, bot)
        cable.tick(200)
        assert server.world.get(cable.caller.entity, Transform).x > 300


def architect(*args, first=''):
    code = f'import sys; {first}from architect.cli import main; sys.exit(main())'
    command = [sys.executable, '-c', code, *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_play_draws_the_camp_into_a_screenshot(tmp_path):
    result = architect('play', DUNGEON, '--frames', 10, '--screenshot', tmp_path / 'camp.png')
    assert result.returncode == 0, result.stderr
    picture = pygame.image.load(tmp_path / 'camp.png')
    assert picture.size == (1200, 720)
    for tunic_or_slime in '#3f7fd6', '#6fdc6b':
        assert pygame.mask.from_threshold(picture, tunic_or_slime, (25, 25, 25)).count() > 100


def test_the_dungeon_runs_without_pygame():
    result = architect('run', DUNGEON, '--ticks', 20, first="sys.modules['pygame'] = None; ")
    assert result.returncode == 0, result.stderr


def test_a_restarted_server_keeps_no_hero_for_a_guest_who_cannot_come_back(start_manager):
    first, second = (start_manager(conf=DUNGEON, side='server') for _ in range(2))
    connect(first, start_manager(conf=DUNGEON, side='client'))
    restore(second, snapshot(first))
    assert (len(first.world.query(Avatar)), len(second.world.query(Avatar))) == (1, 0)
