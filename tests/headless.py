"""Headless Chromium, and games in processes of their own for it to look at."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

PATIENCE_MS = 60_000  # for a loaded machine
_QUIET = '--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update'

MARKUP = '<img src=x onerror=alert(1)>'
PIXEL = """([x, y]) => {
  const copy = new OffscreenCanvas(1, 1).getContext('2d'); // Chromium warns if the page's own canvas is read often
  copy.drawImage(document.querySelector('canvas'), -x, -y);
  return [...copy.getImageData(0, 0, 1, 1).data];
}"""


def missing(reason):
    (pytest.fail if os.environ.get('CI') == 'true' else pytest.skip)(reason)


@contextmanager
def chromium():
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        missing('playwright is not installed.')
    if (path := shutil.which('chromium')) is None:
        missing('chromium is not installed.')
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*_QUIET.split(), '--disable-sync'])
        yield browser
        browser.close()


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def until(condition):
    """Returns the first true result."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (result := condition()):
        assert time.monotonic() < deadline, 'it never happened'
        time.sleep(0.03)
    return result


@contextmanager
def checked_page(browser, **options):
    """A page that fails the test if it logs an error, breaks its CSP, opens an alert or asks another host."""
    with browser.new_context(**{'viewport': {'width': 1440, 'height': 900}, **options}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, problems = context.new_page(), []
        page.on('console', lambda line: line.type in ('error', 'warning') and problems.append(line.text))
        page.on('pageerror', lambda error: problems.append(error.stack))
        page.on('dialog', lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on('request', lambda request: request.url.startswith('http://127.0.0.1:') or problems.append(request.url))
        page.add_init_script("addEventListener('securitypolicyviolation', (e) => console.error(e.violatedDirective))")
        yield page
        assert problems == []


class Program:
    """A Python process, with its output in a file."""

    def __init__(self, log, *arguments):
        self._log = log
        with log.open('wb') as output:
            command = [sys.executable, '-u', *map(str, arguments)]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def printed(self, pattern):
        """Waits until the output has this pattern, and returns its group."""

        def search():
            has_ended = self.process.poll() is not None
            found = re.search(pattern, text := self._log.read_text('utf-8', 'replace'))
            assert found or not has_ended, text
            return found

        return until(search)[1]

    def close(self):
        self.process.kill()
        self.process.wait()
