"""Follows docs/tutorial.md as a reader does: writes its files, runs its commands, and expects what it shows."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from headless import PIXEL, checked_page, chromium, missing, until

pytest.importorskip('pygame')

PAGE = Path(__file__).parent.parent / 'docs' / 'tutorial.md'
BLOCK = re.compile(r'([^\n]*)\n\n```(\w+)\n(.*?)^```', re.MULTILINE | re.DOTALL)
FILE = re.compile(r'(Create|Replace|Add to) `(.+)`:')
BUNDLE = PAGE.parent.parent / 'clients/typescript/dist/architect.min.js'
URL = 'ws://127.0.0.1:8765'
FRAMES = '1800'  # 30 seconds, which only a failure uses up
SKY_BLUE, ORANGE = [0, 191, 255, 255], [255, 165, 0, 255]
ENVIRONMENT = {**os.environ, 'PYTEST_ADDOPTS': ''}

# Stands in for the reader's hands and eyes. It is in the project only while a window is open.
READER = """
from pathlib import Path

from architect import ClientSubsystem, EventListener, ServerSubsystem, SubsystemClient, SubsystemServer
from architect.host import KeyDown, Shape
from architect.remote import Left, Rpc

from .components import Player, Position


@SubsystemClient
class HoldsAKey(ClientSubsystem):
    def __init__(self) -> None:
        self.first = {}

    def on_update(self, dt: float) -> None:
        if self.all_are('seen'):  # first, as the other player may have left by now
            print('all moved')
            self.manager.request_stop()
        rows = self.world.query(Position, having=[Player, Shape])
        if len(rows) < PLAYERS:
            return
        if not self.first:
            self.first = {entity: at.y for entity, at in rows}
            print('first saw', sorted(self.first.values()))
            Path(f'ready.{self.name()}').touch()
        if self.all_are('ready'):
            self.events.emit(KeyDown('up' if max(self.first.values()) > 0 else 'down'))  # away from the edge
        if all(at.y != self.first[entity] for entity, at in rows):
            Path(f'seen.{self.name()}').touch()

    def name(self):
        return self.manager.get(Rpc).id if PLAYERS > 1 else 'alone'

    def all_are(self, state):
        return len(list(Path().glob(f'{state}.*'))) == PLAYERS


@SubsystemServer
class StopsTheServer(ServerSubsystem):
    left = 0

    @EventListener(Left)
    def count(self) -> None:
        self.left += 1
        if self.left == PLAYERS:
            print('left at', sorted(at.y for _, at in self.world.query(Position, having=[Player])))
            self.manager.request_stop()
"""


@contextmanager
def started(line, folder, *options):
    command = [sys.executable, '-m', *shlex.split(line), *options]
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, encoding='utf-8') as process:
        try:
            yield process
        finally:
            process.kill()


def output_of(process):
    output = process.communicate(timeout=60)[0]
    assert process.returncode == 0, output
    return output


def run(line, folder, *options):
    with started(line, folder, *options) as process:
        return output_of(process)


@contextmanager
def reader_in(folder, players):
    conf = (folder / 'conf.py').read_text('utf-8')
    (folder / 'conf.py').write_text(f"{conf}MOD_MODULES += ['reader']\n", 'utf-8')
    (folder / 'reader.py').write_text(f'{READER}\nPLAYERS = {players}\n', 'utf-8')
    yield
    (folder / 'conf.py').write_text(conf, 'utf-8')
    for path in [folder / 'reader.py', *folder.glob('ready.*'), *folder.glob('seen.*')]:
        path.unlink()


def play_alone(line, folder):
    with reader_in(folder, players=1):
        assert 'all moved' in run(line, folder, '--frames', FRAMES)


def play_together(lines, folder):
    """Returns how far down the players were when a client first saw them, and when they had left the server."""
    serve, *plays = lines
    with reader_in(folder, players=len(plays)), ExitStack() as stack:
        server = stack.enter_context(started(serve, folder, '--port', '0'))
        url = server.stdout.readline().removeprefix('Listening on ').strip()
        assert url.startswith('ws://127.0.0.1:')
        assert all(URL in line for line in plays)
        clients = [stack.enter_context(started(line.replace(URL, url), folder, '--frames', FRAMES)) for line in plays]
        seen = [output_of(client) for client in clients]
        assert ['all moved' in output for output in seen] == [True, True]
        return re.search('first saw (.*)', seen[0])[1], re.search('left at (.*)', output_of(server))[1]


def play_with_a_browser(lines, folder):
    """The page and the window each wait for the other's player to move."""
    if not BUNDLE.exists():
        missing('Run `npm ci` in clients/typescript.')
    shutil.copy(BUNDLE, folder / 'web')
    serve, play = lines
    (folder / 'gems.db').unlink()  # or the players of the last step would be standing about
    with reader_in(folder, players=2), started(serve, folder, '--port', '0') as server, chromium() as browser:
        url, page_url = (server.stdout.readline().split()[-1] for _ in range(2))
        with checked_page(browser) as page, started(play.replace(URL, url), folder, '--frames', FRAMES) as window:
            page.goto(page_url)
            page.get_by_placeholder('Your name').fill('cy')
            page.keyboard.press('Enter')
            until((folder / 'ready.ada').exists)
            (folder / 'ready.cy').touch()
            page.hover('canvas', position={'x': 500, 'y': 100})
            page.mouse.down()
            until(lambda: page.evaluate(PIXEL, [500, 100]) == SKY_BLUE and page.evaluate(PIXEL, [320, 600]) == ORANGE)
            page.reload()
            until(lambda: page.evaluate(PIXEL, [500, 100]) == SKY_BLUE)
            (folder / 'seen.cy').touch()
            assert 'all moved' in output_of(window)


def write(lead, text, folder):
    verb, name = FILE.fullmatch(lead).groups()
    assert (folder / name).exists() == (verb != 'Create'), lead
    (folder / name).parent.mkdir(exist_ok=True)
    with (folder / name).open('a' if verb == 'Add to' else 'w', encoding='utf-8') as file:
        file.write(text)


@pytest.mark.slow
def test_a_reader_who_copies_the_tutorial_gets_a_server_that_remembers_its_players_and_a_page_to_join_it(tmp_path):
    page = PAGE.read_text('utf-8')
    blocks = BLOCK.findall(page)
    assert 2 * len(blocks) == page.count('```'), 'a block is malformed'
    folder, output = tmp_path, ''
    for lead, language, text in blocks:
        lines = text.splitlines()
        if language == 'text':
            assert text.strip() in output
        elif language != 'sh':
            write(lead, text, folder)
        elif '--static' in lines[0]:
            with_a_browser = lines
        elif lines[0].startswith('architect serve'):
            _, left_at = play_together(last_session := lines, folder)
        else:
            for line in lines:
                if line.startswith('cd '):
                    folder /= line.removeprefix('cd ')
                elif line.startswith('architect play'):
                    play_alone(line, folder)
                else:
                    output = run(line, folder)

    resumed_at, _ = play_together(last_session, folder)
    assert resumed_at == left_at != '[]'
    play_with_a_browser(with_a_browser, folder)
