from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import trustme


@pytest.fixture(autouse=True)
def game(project, tmp_path):
    project('')
    (tmp_path / 'web').mkdir()
    (tmp_path / 'web/index.html').write_text('Play')


def page_of(server):
    listening, page = server.stdout.readline().strip(), server.stdout.readline().strip()
    assert page == listening.replace('Listening on ws', 'The page is at http') + '/'
    with closing(HTTPConnection('127.0.0.1', urlsplit(page.split()[-1]).port, timeout=30)) as connection:
        connection.request('GET', '/')
        return connection.getresponse().read()


@pytest.mark.parametrize('rooms', [[], ['--rooms']])
def test_the_page_is_at_the_url_that_is_printed(launch, rooms):
    assert page_of(launch('serve', '--port', '0', '--static', 'web', *rooms)) == b'Play'


@pytest.mark.parametrize(
    ('args', 'words'),
    [
        (['dist'], 'no such folder'),
        (['.'], 'conf.py'),
        (['web', '--rooms', '--save', 'web/rooms.db'], 'rooms.db'),
        (['web', '--tls-cert', 'web/key.pem'], 'key.pem'),
    ],
)
def test_a_wrong_folder_is_an_error_before_anything_is_saved(architect, tmp_path, args, words):
    trustme.CA().issue_cert('localhost').private_key_and_cert_chain_pem.write_to_path(tmp_path / 'web/key.pem')
    result = architect('serve', '--port', '0', '--static', *args)
    assert (result.returncode, result.stdout) == (1, '')
    assert "Can't serve the files" in result.stderr
    assert words in result.stderr
    assert list(tmp_path.rglob('*.db')) == []


def test_a_folder_with_no_page_gets_a_warning(launch, tmp_path):
    (tmp_path / 'web/index.html').unlink()
    server = launch('serve', '--port', '0', '--static', 'web')
    assert 'web has no index.html' in server.stderr.readline()
