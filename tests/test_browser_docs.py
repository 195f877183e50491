"""The TypeScript client's README and manual, followed as a reader does."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from headless import PIXEL, Program, checked_page, chromium, missing, until

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parent.parent
CLIENT = ROOT / 'clients/typescript'
FILE = re.compile(r'(?:Create|Replace) `(.+?)`:\n\n```\w+\n(.*?)^```', re.MULTILINE | re.DOTALL)
STRICT = '--strict --noEmit --module esnext --moduleResolution bundler --target es2022 --allowImportingTsExtensions'
BLUE, GRAY = [0, 0, 255, 255], [128, 128, 128, 255]


def run(folder, program, *arguments):
    command = [shutil.which(program), *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding='utf-8')


def output_of(folder, *command):
    result = run(folder, *command)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def project(tmp_path):
    """An empty Vite project, with the package installed from its archive."""
    if not (shutil.which('npm') and (CLIENT / 'dist').is_dir()):
        missing('Run `npm ci` in clients/typescript.')
    (tmp_path / 'package.json').write_text('{"type": "module"}')
    archive = output_of(tmp_path, 'npm', 'pack', '--ignore-scripts', CLIENT).strip()
    lock = json.loads((ROOT / 'examples/arena/web/package-lock.json').read_text())['packages']
    tools = [f'{name}@{lock[f"node_modules/{name}"]["version"]}' for name in ('vite', 'typescript')]
    output_of(tmp_path, 'npm', 'install', '--prefer-offline', '--ignore-scripts', f'./{archive}', *tools)
    for name in 'src', 'server':
        (tmp_path / name).mkdir()
    return tmp_path


def write_types(project):
    types = output_of(project, sys.executable, '-m', 'architect', 'schema', 'server', '--typescript')
    (project / 'src/game.ts').write_text(types, 'utf-8')


def tsc(project):
    return run(project, 'npx', 'tsc', *STRICT.split(), '--types', 'vite/client', 'src/main.ts').stdout


def test_the_readme_gives_a_game_for_two_tabs_whose_build_fails_after_a_rename(project):
    for name, text in FILE.findall((CLIENT / 'README.md').read_text('utf-8')):
        (project / name).write_text(text, 'utf-8')
    write_types(project)
    assert tsc(project) == ''
    output_of(project, 'npx', 'vite', 'build')

    serve = '-m', 'architect', 'serve', project / 'server', '--port', 0, '--static', project / 'dist'
    with (
        closing(Program(project / 'server.log', *serve)) as server,
        chromium() as browser,
        checked_page(browser) as first,
        checked_page(browser) as second,
    ):
        first.goto(url := server.printed(r'The page is at (\S+)\s'))
        until(lambda: first.evaluate(PIXEL, [100, 100]) == BLUE)
        first.click('canvas', position={'x': 300, 'y': 200})
        second.goto(url)
        until(lambda: second.evaluate(PIXEL, [300, 200]) == GRAY)
        first.reload()
        until(lambda: [first.evaluate(PIXEL, at) for at in ([300, 200], [100, 100])] == [BLUE, GRAY])

    source = project / 'server/dots.py'
    source.write_text(source.read_text().replace('    x: float =', '    across: float ='))
    write_types(project)
    assert "Property 'x' does not exist on type 'Position'" in tsc(project)


def test_the_manual_s_examples_fit_its_server(project):
    page = (ROOT / 'docs/browser.md').read_text('utf-8')
    for language, name in ('python', 'server/game.py'), ('ts', 'src/main.ts'):
        blocks = re.findall(rf'^```{language}\n(.*?)^```', page, re.MULTILINE | re.DOTALL)
        (project / name).write_text('\n'.join(blocks), 'utf-8')
    rooms = re.search('ROOMS = .*', page)[0]
    plugins = ['$vendor.tilemap', '$vendor.attachment']
    (project / 'server/conf.py').write_text(f"MOD_MODULES = ['game']\nPLUGINS = {plugins}\n{rooms}\n")
    write_types(project)
    assert tsc(project) == ''
