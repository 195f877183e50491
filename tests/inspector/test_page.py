"""The inspector's page, clicked and typed into in a real browser."""

import json
import re
import textwrap
from collections import Counter
from contextlib import ExitStack
from itertools import count

import pytest
from browser import (
    GAME,
    button,
    choose,
    control,
    enter,
    let_ticks_pass,
    open_tab,
    pane,
    pause,
    run,
    tick,
)
from headless import MARKUP, Program, checked_page, chromium, expect, until

pytestmark = pytest.mark.slow


@pytest.fixture(scope='module')  # playwright keeps an event loop running, which other modules' tests must not meet
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def launch(tmp_path):
    numbers = count()

    def launch(*arguments):
        program = Program(tmp_path / f'{next(numbers)}.log', *arguments)
        stack.callback(program.close)
        return program

    with ExitStack() as stack:
        yield launch


@pytest.fixture
def page(launch, browser):
    """It closes before the games end."""
    with checked_page(browser) as page:
        yield page


@pytest.fixture
def inspect(project, launch, page):
    def inspect(command='run', *options, files=GAME, conf=''):
        folder = project(files)
        (folder / 'conf.py').write_text((folder / 'conf.py').read_text() + '\n' + conf)
        program = launch('-m', 'architect', command, folder, '--inspect', *options)
        page.goto(program.printed(r'The inspector is at (\S+/)\s'))
        return program

    return inspect


def test_each_panel_of_an_empty_game_says_what_would_be_there(inspect, page):
    inspect(files={'conf.py': "MOD_NAME = 'void'"})
    for text in ('No entities', 'No positions', 'Nothing is selected', 'Nothing is plotted or watched'):
        expect(page.get_by_text(text)).to_be_visible()
    for key, text in zip('2345', ('No subsystems', 'No events', 'No errors', 'No hot keys'), strict=True):
        page.keyboard.press(key)
        expect(page.get_by_text(text)).to_be_visible()
    expect(page.get_by_role('tab', name='Players')).to_be_hidden()
    page.get_by_role('tab', name='Conf').press('ArrowRight')
    expect(page.get_by_text('No command has run')).to_be_visible()


def test_each_kind_of_field_is_edited_with_its_own_control(inspect, page):
    inspect()
    choose(page, 'Ghost')
    expect(control(page, 'Odd.huge')).to_have_value(str(2**70))
    expect(control(page, 'Odd.ratio')).to_have_value('nan')
    expect(control(page, 'Odd.note')).to_have_value('two\nlines')
    expect(page.get_by_text('read-only')).to_have_count(2)
    expect(page.get_by_title('It is too large to edit here.')).to_be_visible()
    control(page, 'Odd.on').check()
    control(page, 'Odd.mood').select_option(index=1)
    button(page, 'Set Odd.maybe to null').click()
    edits = {'huge': str(2**70 + 1), 'ratio': '-inf', 'note': '12', 'aim.y': '-.5', 'tint': '[1, 2, 3]'}
    for name, text in (edits | {'table': '{"$map": [[2, {"$bytes": "62"}]]}'}).items():
        enter(page, f'Odd.{name}', text)
    button(page, 'Hero →').click()
    control(page, 'Health.current').press('Shift+ArrowUp')
    page.get_by_role('button', name='Singletons').click()
    control(page, 'Score.points').fill('7')
    choose(page, 'Hero')  # leaving a box sends it too
    expect(control(page, 'Health.current')).to_have_value('20')
    page.get_by_role('button', name='Singletons').click()
    expect(control(page, 'Score.points')).to_have_value('7')
    run(page, 'show 2')
    expect(pane(page, 'Console')).to_contain_text(
        f"Odd(on=True, huge={2**70 + 1}, ratio=-inf, note='12', maybe=None, mood=<Mood.ANGRY: 2>, "
        "aim=vec2( 1, -0.5 ), tint=(1, 2, 3), friend=1, table={2: b'b'}"
    )


def test_typing_outlives_live_updates_and_a_refusal(inspect, page):
    inspect()
    choose(page, 'Hero')
    age, health = control(page, 'Age.ticks'), control(page, 'Health.current')
    age.click()
    page.keyboard.type('50')
    let_ticks_pass(page)
    page.keyboard.type('000')
    expect(age).to_have_value('50000')
    page.keyboard.press('Enter')
    until(lambda: int(age.input_value()) > 50000)

    enter(page, 'Health.current', '-1')
    message = page.locator('.field', has=health).get_by_role('alert')
    expect(message).to_contain_text('-1')
    age.focus()
    let_ticks_pass(page)
    expect(health).to_have_value('-1')
    health.press('Escape')
    expect(health).to_have_value('10')
    expect(message).to_be_hidden()
    enter(page, 'Name.name', 'x' * 300_000)
    expect(page.get_by_text('That is too long to send')).to_be_visible()


def test_entities_are_spawned_changed_and_despawned(inspect, page):
    inspect()
    button(page, 'Spawn an entity').click()
    control(page, 'Template').select_option('rat')
    page.get_by_label('With a component').select_option('Position')
    enter(page, 'New Position.x', 'far')
    expect(page.get_by_role('dialog').get_by_role('alert')).to_contain_text('far')
    enter(page, 'New Position.x', '12.5')
    expect(control(page, 'Position.x')).to_have_value('12.5')
    expect(control(page, 'Health.current')).to_have_value('3')
    button(page, 'Remove Name').click()
    expect(control(page, 'Name.name')).to_be_hidden()
    button(page, 'Add a component').click()
    page.get_by_role('dialog').get_by_role('combobox').select_option('Name')
    enter(page, 'New Name.name', '007')
    expect(page.get_by_role('treeitem', selected=True)).to_contain_text('007')
    button(page, 'Despawn').click()
    expect(page.get_by_text('Entity #5 is not alive.')).to_be_visible()
    expect(control(page, 'Name.name')).to_be_disabled()
    expect(page.get_by_role('treeitem')).to_have_count(4)


def test_the_filter_the_tree_and_the_map_find_entities_and_outlive_a_reload(inspect, page):
    inspect()
    labels = page.get_by_role('treeitem').locator('.label')
    expect(pane(page, 'Map')).to_contain_text('2 by Position')
    expect(page.get_by_text('Nothing is plotted or watched')).to_be_visible()  # so the layout is final
    box = pane(page, 'Map').get_by_role('img').bounding_box()
    left, right, middle = box['x'] + box['width'] * 0.08, box['x'] + box['width'] * 0.92, box['y'] + box['height'] / 2
    until(lambda: page.mouse.click(right, middle) or page.get_by_role('treeitem', selected=True).count())
    expect(control(page, 'Name.name')).to_have_value('Ghost')
    page.mouse.down()
    page.mouse.move(right, middle + 80, steps=3)
    page.mouse.up()
    page.mouse.click(left, middle + 80)
    expect(control(page, 'Name.name')).to_have_value('Hero')
    page.mouse.wheel(0, 347)  # halves the scale, around the hero
    until(lambda: page.mouse.click((left + right) / 2, middle + 80) or control(page, 'Odd.on').count())

    button(page, 'Tree').click()
    expect(labels).to_have_text(['Hero', 'Ghost'])
    choose(page, 'Hero')
    page.keyboard.press('ArrowRight')
    page.get_by_role('treeitem', level=2).locator('.fold').click()
    expect(labels).to_have_text(['Hero', 'Sword', 'Gem', 'Ghost'])
    page.keyboard.press('/')
    page.keyboard.type('<Position,!Health>')
    expect(labels).to_have_text(['Ghost'])
    control(page, 'Query').fill('Helth')
    expect(pane(page, 'Entities').get_by_role('alert')).to_contain_text("Did you mean 'Health'?")
    expect(labels).to_have_text(['Ghost'])

    control(page, 'Query').fill('Odd')
    open_tab(page, 'Conf')
    page.reload()
    expect(control(page, 'GRAVITY')).to_be_visible()
    open_tab(page, 'Entities')
    expect(control(page, 'Query')).to_have_value('Odd')
    expect(labels).to_have_text(['Ghost'])
    expect(control(page, 'Name.name')).to_have_value('Sword')


def test_any_window_on_a_random_tree_shows_the_rows_that_are_there(inspect, page):
    inspect(files={'conf.py': "MOD_NAME = 'void'"})
    windows = page.evaluate("""async () => {
      const { Branch } = await import('./tree.js');
      let seed = 1;
      const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
      let nodes = Array.from({ length: 400 }, (_, at) => ({ id: at + 1, parent: random(3) ? random(at + 1) : 0 }));
      const under = (id) => nodes.filter(({ parent }) => parent === id);
      const fetchPage = async ({ parent, offset, limit }) => ({
        total: under(parent).length,
        rows: under(parent).slice(offset, offset + limit).map(({ id }) => ({ id, children: under(id).length })),
      });
      const flatten = (id, branch) =>
        branch ? under(id).flatMap(({ id }) => [id, ...flatten(id, branch.open.get(id))]) : [];
      const [root, windows] = [new Branch(0), []];
      for (let round = 0; round < 300; round++) {
        const all = await root.rows(fetchPage, 0, 500);
        const from = random(root.size);
        const rows = await root.rows(fetchPage, from, from + 20);
        windows.push([rows.map(({ id }) => id), flatten(0, root).slice(from, from + 20), rows[0].depth]);
        const row = all[random(all.length)];
        if (row.children && (!row.open || !random(4))) row.branch.toggle(row);
        else if (!random(3)) nodes = nodes.filter(({ id }) => id !== row.id);
      }
      return windows;
    }""")
    assert [shown for shown, _, _ in windows] == [expected for _, expected, _ in windows]
    assert max(depth for *_, depth in windows) >= 2


def test_a_huge_world_has_few_rows_and_only_visible_views_poll(inspect, page):
    waiting, most, asked = {}, Counter(), []

    def on_sent(text):
        request = json.loads(text)
        waiting[request['id']] = request['op']
        asked.append(request['op'])
        most.update(Counter(waiting.values()) - most)

    def listen(socket):
        socket.on('framesent', on_sent)
        socket.on('framereceived', lambda text: waiting.pop(json.loads(text)['id']))

    page.on('websocket', listen)
    inspect()
    run(page, 'crowd 100000')
    open_tab(page, 'Entities')
    expect(pane(page, 'Map')).to_contain_text('of 100,002 by Position')
    page.get_by_role('tree').press('End')
    expect(pane(page, 'Components')).to_contain_text('#100004')
    control(page, 'Query').fill('#61234')
    expect(page.get_by_role('treeitem', selected=True)).to_contain_text('61234')
    expect(page.get_by_role('treeitem', selected=True)).to_be_in_viewport()
    assert page.get_by_role('treeitem').count() < 120

    open_tab(page, 'Conf')
    until(lambda: tick(page) and asked.count('conf') > 2 and set(waiting.values()) <= {'games', 'status', 'conf'})
    asked.clear()
    until(lambda: tick(page) and asked.count('conf') > 1)
    assert set(asked) <= {'games', 'status', 'conf'}
    assert most.pop('entities') <= 2  # the map asks for its labels too
    assert max(most.values()) == 1


def test_the_game_is_paused_stepped_rewound_and_resumed(inspect, page):
    inspect()
    choose(page, 'Hero')
    age = control(page, 'Age.ticks')
    control(page, 'Speed').select_option('4')
    let_ticks_pass(page, 40)
    paused = pause(page)
    for key, ticks in [('.', 1), ('.', 2), (',', 1)]:
        page.keyboard.press(key)
        expect(age).to_have_value(str(paused + ticks))
    timeline = control(page, 'Timeline')
    box = timeline.bounding_box()
    timeline.hover()
    page.mouse.down()
    page.mouse.move(box['x'], box['y'] + box['height'] / 2, steps=10)
    page.mouse.up()
    first = int(timeline.get_attribute('min'))
    assert first < paused
    expect(age).to_have_value(str(first))
    expect(page.get_by_text('drops the later ticks')).to_be_visible()
    timeline.press('End')
    expect(age).to_have_value(str(paused + 2))
    page.keyboard.press('Space')
    let_ticks_pass(page)
    expect(control(page, 'Speed')).to_have_value('4')


def test_a_watch_names_the_task_and_pauses_and_a_switch_stops_that_task(inspect, page):
    inspect()
    choose(page, 'Hero')
    button(page, 'Plot Age.ticks').click()
    button(page, 'Watch Age.ticks').click()
    control(page, 'Pause on change').check()
    expect(page.get_by_text('Paused because #1 Age.ticks changed.')).to_be_visible()
    now = tick(page)
    newest = control(page, 'The watch of #1 Age.ticks').locator('tbody tr').first.get_by_role('cell')
    expect(newest).to_have_text([f'{now:,}', 'Rules.grow', str(now - 1), str(now)])
    expect(control(page, 'The plot of #1 Age.ticks').locator('.legend')).to_have_text(str(now))
    button(page, 'Close the plot of #1 Age.ticks').click()
    expect(button(page, 'Plot Age.ticks')).to_have_attribute('aria-pressed', 'false')

    open_tab(page, 'Systems')
    task = pane(page, 'Schedule').get_by_role('row').filter(has_text='Rules.grow').get_by_role('cell')
    expect(task).to_have_text(['Update', 'Rules.grow', re.compile('.+'), '<Age>', '1'])
    page.get_by_role('switch', name='Rules').uncheck()
    expect(task.nth(2)).to_have_text('off')
    button(page, 'Resume').click()
    open_tab(page, 'Entities')
    let_ticks_pass(page)
    expect(control(page, 'Age.ticks')).to_have_value(str(now))


def test_markup_stays_text_in_names_commands_events_and_errors(inspect, page):
    inspect(conf="ON_ERROR = 'log'")
    expect(page.get_by_role('heading', level=1)).to_have_text(MARKUP)
    choose(page, 'Hero')
    button(page, 'Watch Name.name').click()
    enter(page, 'Name.name', MARKUP)
    expect(page.get_by_role('treeitem').first).to_contain_text(MARKUP)
    expect(pane(page, 'Plots and watches')).to_contain_text(MARKUP)
    enter(page, 'Health.current', MARKUP)
    expect(page.locator('.field.invalid')).to_contain_text('<img')
    open_tab(page, 'Conf')
    enter(page, 'GRAVITY', '1.25')
    for line in ('show 3', 'say hello', f'say "{MARKUP}"', f'fail "{MARKUP}"'):
        run(page, line)
    expect(page.locator('.run pre')).to_contain_text(['1.25', 'hello', MARKUP, 'Done.'])
    control(page, 'Command').press('ArrowUp')
    control(page, 'Command').press('Enter')

    open_tab(page, 'Events')
    events = pane(page, 'Event log').locator('tbody tr')
    expect(events).to_contain_text(['hello', 'Pinged', MARKUP, 'Pinged'])
    control(page, 'Show Pinged').uncheck()
    expect(events).to_have_count(2)
    control(page, 'Filter events').fill('IMG')
    expect(events).to_have_text([re.compile(re.escape(MARKUP))])
    expect(page.get_by_role('tab', name='Errors')).to_have_text('Errors2')
    open_tab(page, 'Errors')
    expect(pane(page, 'Errors').locator('pre')).to_contain_text(f'raise ValueError(words) ValueError: {MARKUP}')
    assert page.locator('img').count() == 0


@pytest.mark.parametrize(('line', 'notice'), [('end', 'The game has stopped.'), (f'fail "{MARKUP}"', MARKUP)])
def test_a_game_that_stops_leaves_its_error_and_what_was_shown(inspect, page, line, notice):
    game = inspect()
    choose(page, 'Hero')
    expect(control(page, 'Health.current')).to_have_value('10')
    run(page, line)
    until(lambda: game.process.poll() is not None)
    expect(page.locator('.banner')).to_contain_text(notice)
    open_tab(page, 'Entities')
    expect(page.get_by_role('treeitem')).to_have_count(4)
    for each in (control(page, 'Health.current'), button(page, 'Step')):
        expect(each).to_be_disabled()
        expect(each).to_have_attribute('title', 'The game has stopped.')
    expect(control(page, 'Health.current')).to_have_value('10')


def test_a_read_only_game_says_why_and_can_still_be_paused(project, launch, page):
    script = textwrap.dedent("""
        import architect.host, architect.inspector, sys
        with architect.SubsystemManager(conf=sys.argv[1]) as manager, architect.inspector.Inspector() as inspector:
            inspector.add_replay(manager, print)
            print(inspector.url)
            architect.host.run_realtime(manager, 300)
    """)
    page.goto(launch('-c', script, project(GAME)).printed(r'(http\S+)\s'))
    choose(page, 'Hero')
    expect(page.locator('.banner')).to_contain_text("Read-only. A replay can't be edited")
    for each in (control(page, 'Health.current'), button(page, 'Despawn'), button(page, 'Spawn an entity')):
        expect(each).to_be_disabled()
        expect(each).to_have_attribute('title', re.compile('A replay'))
    paused = pause(page)
    expect(control(page, 'Age.ticks')).to_have_value(str(paused))


def test_the_page_follows_a_reload_of_the_code(inspect, page, tmp_path):
    inspect('run', '--watch')
    choose(page, 'Hero')
    control(page, 'Query').fill('Age')
    expect(page.get_by_role('treeitem')).to_have_count(1)
    rules = tmp_path / 'game/rules.py'
    new = "ticks: int = 0\n    stage: str = 'young'\n\n@Component\nclass Wings:\n    pass"
    rules.write_text(rules.read_text().replace('ticks: int = 0', new))
    expect(control(page, 'Age.stage')).to_have_value('young')
    expect(page.get_by_text('The game was reloaded.')).to_be_visible()
    button(page, 'Add a component').click()
    page.get_by_role('dialog').get_by_role('combobox').select_option('Wings')
    button(page, 'Add').click()
    expect(page.get_by_role('treeitem')).to_contain_text(['Wings'])


def test_a_server_shows_each_room_with_its_players_and_says_why_it_cant_rewind(inspect, launch, page, tmp_path):
    server = inspect('serve', '--port', 0, conf="ROOMS = {'arena': {'seats': 2}, 'town': {'seats': 2}}")
    expect(page.get_by_text('No room is open yet.')).to_be_visible()
    url = server.printed(r'Listening on (\S+)\s')
    for room in ('arena', 'town'):
        launch('-m', 'architect', 'run', tmp_path / 'game', '--connect', url, '--room', room)
        expect(control(page, 'Room')).to_contain_text(f'{room}.1')
    expect(control(page, 'Timeline')).to_be_disabled()
    expect(page.get_by_text("can't be rewound")).to_be_visible()
    choose(page, 'Hero')
    enter(page, 'Name.name', 'Gladiator')
    expect(page.get_by_role('treeitem').first).to_contain_text('Gladiator')
    control(page, 'Room').select_option('town.1')
    expect(page.get_by_role('treeitem').first).to_contain_text('Hero')
    open_tab(page, 'Players')
    page.reload()
    expect(control(page, 'Room')).to_have_value('town.1')
    expect(pane(page, 'Players').locator('tbody tr')).to_have_text([re.compile(r'connected.*127\.0\.0\.1.*B/s')])
