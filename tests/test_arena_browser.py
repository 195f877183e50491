"""The arena's page, played in a real browser."""

import json
import math
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from random import Random

import numpy as np
import pytest
from headless import MARKUP, Program, checked_page, chromium, expect, missing, until

from architect import SubsystemManager
from architect.host import join
from architect.plugins.collision import WALLS, Collided
from architect.plugins.movement import Transform
from architect.plugins.tilemap import TileMap
from architect.remote import Rpc

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parent.parent
ARENA, CLIENT = ROOT / 'examples/arena', ROOT / 'clients/typescript'
WEB = ARENA / 'web'
LAPTOP = {'viewport': {'width': 960, 'height': 640}}  # so a pixel is one of the arena's units
PHONE = {'viewport': {'width': 390, 'height': 844}, 'device_scale_factor': 2, 'has_touch': True, 'is_mobile': True}
# After `cut(true)`, the page can't reach its server.
CUTTABLE = """
const sockets = [];
window.cut = (isCut) => (window.isCut = isCut) && sockets.forEach((socket) => socket.close());
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    this.addEventListener('open', () => sockets.push(this));
  }
  send(data) {
    if (window.isCut) this.close();
    else super.send(data);
  }
};
"""


def node(package, script, *arguments):
    if not (shutil.which('node') and (CLIENT / 'node_modules').is_dir() and (WEB / 'node_modules').is_dir()):
        missing('Run `npm ci` in clients/typescript, and then in examples/arena/web.')
    command = ['node', package / 'node_modules' / script, *arguments]
    return subprocess.run(command, cwd=package, check=True, stdout=subprocess.PIPE, encoding='utf-8').stdout


@pytest.fixture(scope='module')  # playwright keeps an event loop running, which other modules' tests must not meet
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope='module')
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp('arena')
    node(WEB, 'vite/bin/vite.js', 'build', '--outDir', folder / 'dist', '--emptyOutDir')
    options = '--port', 0, '--static', folder / 'dist', '--save', folder / 'rooms.db'
    with closing(Program(folder / 'server.log', '-m', 'architect', 'serve', ARENA, *options)) as server:
        yield server.printed(r'The page is at (\S+)\s')


@pytest.fixture
def open_page(browser):
    def open_page(url, name, device=LAPTOP):
        page = stack.enter_context(checked_page(browser, **device))
        page.add_init_script(CUTTABLE)
        page.goto(url)
        page.get_by_label('Your name').fill(name)
        return page

    with ExitStack() as stack:
        yield open_page


class Python:
    """A Python client in the match. The tests see through its eyes what the pages do."""

    def __init__(self, manager, url, **options):
        self.manager, self.world = manager, manager.world
        manager.get('Player').can_tick = False  # it has no window
        self.shots = []
        manager.events.on(sys.modules[type(manager.get('Fighting')).__module__].Shot, self.shots.append)
        self.visit = join(manager, url.replace('http', 'ws', 1).rstrip('/'), **options)
        self.until(lambda: manager.get(Rpc).entity)

    def until(self, condition):
        return until(lambda: (self.manager.tick(), condition())[1])

    def find(self, name):
        """Returns a fighter's entity and `Transform`."""
        fighters = self.world.query(self.world.components['Fighter'], Transform)
        return self.until(lambda: next(((entity, at) for entity, each, at in fighters if each.name == name), None))

    def until_at(self, at, x, y):
        self.until(lambda: math.dist(at.point, (x, y)) < 1e-6)


@pytest.fixture
def python(url):
    with SubsystemManager(conf=ARENA, side='client') as manager:
        yield lambda **options: Python(manager, url, **options)


def press(page, name):
    page.get_by_role('button', name=name, exact=True).click()


def names(page, label='Scores'):
    return page.get_by_role('list', name=label).locator('bdi')


def use_account(page, name, password):
    page.get_by_text('Use an account').click()
    page.get_by_label('Account').fill(name)
    page.get_by_label('Password').fill(password)


def drag_thumbs(page, *drags):
    """Each drag is a start's x and a direction. The thumbs stay down."""
    devtools = page.context.new_cdp_session(page)
    for kind, length in ('touchStart', 0), ('touchMove', 60):
        points = [{'id': x, 'x': x + length * dx, 'y': 600 + length * dy} for x, (dx, dy) in drags]
        devtools.send('Input.dispatchTouchEvent', {'type': kind, 'touchPoints': points})
    return lambda: devtools.send('Input.dispatchTouchEvent', {'type': 'touchEnd', 'touchPoints': []})


def test_a_laptop_a_phone_and_python_share_a_private_match(url, open_page, python):
    laptop = open_page(url, MARKUP)
    use_account(laptop, 'ada', 'correct horse')
    laptop.get_by_label('Create it').check()
    press(laptop, 'Start a private match')
    expect(names(laptop)).to_have_text([MARKUP])
    link = laptop.get_by_label('Invite').input_value()
    phone = open_page(link, 'Bob', PHONE)
    press(phone, 'Join your friend')
    expect(names(phone)).to_have_text([MARKUP, 'Bob'])
    watcher = python(room=link.partition('#')[2])
    (ada, ada_at), (bob, bob_at) = watcher.find(MARKUP), watcher.find('Bob')
    for page in laptop, phone:
        expect(names(page)).to_have_text([MARKUP, 'Bob', 'Player 2'])
        assert page.locator('img').count() == 0
    assert phone.evaluate("document.querySelector('canvas').width") == 780

    # Each walk ends in a corner, so it doesn't matter how long a key is down.
    laptop.keyboard.down('a'), laptop.keyboard.down('w')
    lift = drag_thumbs(phone, (100, (-1, 1)))  # an upright screen shows the arena turned to the right
    watcher.until_at(ada_at, 54, 54), watcher.until_at(bob_at, 906, 586)
    lift()
    laptop.evaluate("dispatchEvent(new Event('blur'))")  # it lets go of the A, which would cancel the D
    laptop.keyboard.down('d')
    watcher.until_at(ada_at, 906, 54)

    for page in laptop, phone:
        page.reload()
        expect(names(page)).to_have_count(3)
    laptop.mouse.move(906, 586)
    # A real click may last long enough for a second shot, on a loaded machine.
    laptop.evaluate("for (const type of ['keydown', 'keyup']) dispatchEvent(new KeyboardEvent(type, {code: 'Space'}))")
    watcher.until(lambda: watcher.shots)
    assert [(shot.shooter, shot.is_hit) for shot in watcher.shots] == [(ada, True)]
    watcher.until(lambda: watcher.world.get(bob, watcher.world.components['Fighter']).health == 2)

    phone.evaluate('cut(true)')
    expect(phone.get_by_role('status')).to_have_text('Reconnecting…')
    phone.evaluate('cut(false)')
    expect(phone.get_by_role('status')).to_be_hidden()
    drag_thumbs(phone, (100, (-1, 1)), (290, (1, 0)))
    watcher.until(lambda: watcher.shots[1:])
    assert (watcher.shots[1].shooter, watcher.shots[1].is_hit) == (bob, True)

    press(laptop, 'Leave')
    expect(laptop.get_by_role('button', name='Play', exact=True)).to_be_visible()
    expect(names(phone)).to_have_count(2)


def test_the_winner_sees_the_result_and_plays_again(url, open_page, python):
    target = python(room='arena', private=True, options={'goal': 1, 'fighters': 1})
    page = open_page(f'{url}#{target.visit.code}', MARKUP)
    press(page, 'Join your friend')
    expect(names(page)).to_contain_text([MARKUP])
    page.keyboard.down('ArrowLeft'), page.keyboard.down('ArrowDown')
    target.until_at(target.find(MARKUP)[1], 54, 586)
    page.mouse.move(80, 80), page.mouse.down()
    target.until(target.visit.ended.done)
    page.mouse.up()
    expect(page.get_by_role('heading')).to_have_text(f'{MARKUP} has won!')
    expect(names(page, 'Result')).to_have_text([MARKUP, 'Player 1'])
    assert page.locator('img').count() == 0
    press(page, 'Play again')
    expect(names(page)).to_have_count(4)
    press(page, 'Leave')


def test_the_menu_says_what_is_wrong(url, open_page):
    page = open_page(f'{url}#K7QM-2XWD', ' ')
    press(page, 'Join your friend')
    expect(page.get_by_role('alert')).to_contain_text('code')
    press(page, 'Play')
    expect(page.get_by_role('alert')).to_have_text('A name has from 1 to 32 characters.')
    use_account(page, 'nobody', 'not the password')
    press(page, 'Play')
    expect(page.get_by_role('alert')).to_contain_text('password')


def test_the_pages_step_gives_what_the_server_does(browser, tmp_path):
    random, steps, normals = Random(0), [], set()
    with SubsystemManager(conf=ARENA, side='server') as server:
        entity, world = server.get('Arena').spawn('Walker'), server.world
        controls, gun, at = (world.get(entity, world.components[name]) for name in ('Controls', 'Gun', 'Transform'))
        server.events.on(Collided, lambda event: normals.add(event.normal))
        for _ in range(400):
            by_keys = random.random() < 0.6
            controls.x, controls.y = (random.choice([-1, 0, 1]) if by_keys else random.uniform(-1, 1) for _ in 'xy')
            controls.aim, controls.fire = random.uniform(-math.pi, math.pi), random.random() < 0.5
            for _ in range(random.randrange(60)):
                server.tick()
                end = server.get('Fighting').trace(at, controls.aim, WALLS).point
                steps.append((asdict(controls), [at.x, at.y, at.heading, gun.reloading, *end]))
        ((_, tilemap),) = world.query(TileMap)
        grid = tilemap.grid.to_data()
    assert len(normals) > 100  # it went round many corners

    entry = tmp_path / 'entry.js'
    modules = WEB / 'src/step.ts', CLIENT / 'dist/tilemap.js'
    entry.write_text(''.join(f'export * from {json.dumps(str(module))};' for module in modules))
    bundle = node(CLIENT, 'rolldown/bin/cli.mjs', entry, '--format', 'iife', '--name', 'game', '--platform', 'browser')
    run = """([design, cells, inputs]) => {
        const map = new game.TileMap({ design: Uint8Array.from(design), cells: cells.map((c) => Uint8Array.from(c)) });
        const [at, gun] = [{ x: 80, y: 80 }, { reloading: 0 }];
        return JSON.stringify(JSON.parse(inputs).map((controls) => {
            game.walk(map, controls, at, 1 / 60), game.shoot(controls, gun, 1 / 60);
            return [at.x, at.y, at.heading, gun.reloading, ...Object.values(game.trace(map, at))];
        }));
    }"""
    inputs, expected = zip(*steps, strict=True)
    with checked_page(browser) as page:
        page.add_script_tag(content=bundle)
        found = json.loads(page.evaluate(run, [[*grid['design']], [*map(list, grid['cells'])], json.dumps(inputs)]))
    errors = np.abs(np.subtract(found, expected))
    assert errors[:, :4].max() < 1e-9  # any more would be a correction
    assert errors[:, 4:].max() < 0.01  # a tracer's end is only drawn
