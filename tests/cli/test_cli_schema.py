import json
from pathlib import Path

import pytest
from msgspec import msgpack

from architect import SubsystemManager, component_info
from architect.cli import main
from architect.remote import MemoryLink, Replica, Rpc
from architect.testing import LocalRooms

EXAMPLES = Path(__file__).parents[2] / 'examples'
GAME = """
    import os
    from dataclasses import dataclass
    from typing import Literal, NotRequired, TypedDict
    from architect.persistent import Store

    print('at import')

    class Stats(TypedDict):
        kills: int
        deaths: NotRequired[int]

    @Component(replicate=True)
    class Épée:
        stats: Stats
        odd: Literal[b'a', 2**60, 2**70, 1] = 1
        cache: int = field(default=0, transient=True)

    @Component
    class Secret: ...

    @SubsystemServer
    class Noisy:
        def __init__(self, store: Store):
            os.write(1, b'from C')
"""
KINDS = """
    from dataclasses import dataclass

    @dataclass
    class Options:
        goal: int = 3

    @Component(replicate=True)
    class Ball: ...
"""
ROOMS = """ROOMS = {
    'duel': {'seats': 2, 'options': 'game.Options', 'conf': {'MOD_SERVER_MODULES': ['duel'], 'SAVE_FILE': 'duel.db'}},
    'race': {'seats': 2, 'conf': {'MOD_SERVER_MODULES': ['race']}},
    'ranked': {'seats': 9, 'queue': 'duel'},
    'bank': {'conf': {'MOD_SERVER_MODULES': ['bank']}},
}"""
OWN_MODULE = """
from dataclasses import dataclass
from architect import *
from architect.persistent import Store

@dataclass
class Item:
    {name}: int

@Component(replicate=True)
class Prize:
    item: Item

@SubsystemServer
class Desk:
    def __init__(self, store: Store): ...

    @Remote
    def {name}(self) -> None: ...
"""


@pytest.fixture
def schema_of(architect):
    def run(*args):
        result = architect('schema', *args)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


def test_stdout_has_only_what_clients_may_see_in_utf8_and_nothing_is_saved(project, architect, tmp_path, monkeypatch):
    project(GAME, "SAVE_FILE = 'saves.db'")
    monkeypatch.setenv('PYTHONIOENCODING', 'ascii')
    result = architect('schema')
    schema = json.loads(result.stdout)
    assert result.stderr == 'at import\nfrom C'
    assert [word for word in ('Épée', 'Secret', 'cache', tmp_path.name) if word in result.stdout] == ['Épée']
    values = [{'$bytes': '61'}, {'$int': str(2**60)}, {'$type': 'int', '$value': hex(2**70)}, 1]
    assert schema['components'][0]['fields'][1]['type']['values'] == values
    assert (schema['classes']['Stats']['partial'], schema['rooms']) == (True, {})
    assert list(tmp_path.glob('*.db*')) == []


def test_each_kind_that_has_seats_is_covered(project, schema_of, tmp_path):
    project(KINDS, ROOMS)
    for name in 'duel', 'race', 'bank':
        (tmp_path / f'{name}.py').write_text(OWN_MODULE.format(name=name))
    schema = schema_of()
    kinds = [(entry['name'], entry.get('kinds')) for entry in schema['components'] + schema['methods']]
    assert kinds == [
        ('Ball', None),
        ('Prize', ['duel']),
        ('Prize', ['race']),
        ('Desk.duel', ['duel']),
        ('Desk.race', ['race']),
    ]
    keys = [entry['fields'][0]['type']['name'] for entry in schema['components'][1:]]
    assert [schema['classes'][key]['fields'][0]['name'] for key in keys] == ['duel', 'race']
    assert schema['rooms'] == {'duel': 'Options', 'race': None, 'ranked': None}
    assert list(tmp_path.glob('*.db*')) == []


def test_a_mistake_is_an_error_and_prints_no_schema(project, architect):
    project('\n@Subsystem\nclass Desk:\n    @Remote\n    def ask(self, what): ...', "ON_ERROR = 'log'")
    result = architect('schema')
    assert (result.returncode, result.stdout) == (1, '')
    assert "'what' with no type" in result.stderr


def test_bigint_needs_typescript(capsys):
    assert main(['schema', '--bigint']) == 1
    assert 'Add --typescript' in capsys.readouterr().err


@pytest.mark.slow
def test_each_run_prints_the_same(architect, monkeypatch):
    outputs = set()
    for seed in '123':
        monkeypatch.setenv('PYTHONHASHSEED', seed)
        outputs.add(architect('schema', str(EXAMPLES / 'dungeon'), '--typescript').stdout)
    assert ['export interface Game' in output for output in outputs] == [True]


def sent_schemas(server, login, ticks):
    link = MemoryLink()
    server.get(Rpc).accept(link.other)
    link.send(msgpack.encode([['hello', 1, None, login, None, 2]]))
    server.tick(ticks)
    return [
        message[1] for frame in iter(link.receive, None) for message in msgpack.decode(frame) if message[0] == 'schema'
    ]


@pytest.mark.slow
@pytest.mark.parametrize(('name', 'login'), [('arena', None), ('dungeon', 'ada'), ('coins', 'ada'), ('new', None)])
def test_a_server_sends_the_same_schema_and_play_adds_nothing_to_it(schema_of, tmp_path, name, login):
    folder = EXAMPLES / name
    if name == 'new':
        folder = tmp_path / 'bouncing'
        assert main(['new', str(folder)]) == 0
    printed = schema_of(str(folder))
    if printed.pop('rooms'):
        del printed['classes']['Options']
    with SubsystemManager(conf=folder, side='server') as server:
        server.get(Rpc)
        assert sent_schemas(server, login, 600) == [printed]


@pytest.mark.slow
def test_a_room_has_the_printed_components_and_marks_its_angles(schema_of):
    printed = {entry['name']: entry for entry in schema_of(str(EXAMPLES / 'arena'))['components']}
    with (
        LocalRooms(conf=EXAMPLES / 'arena') as server,
        SubsystemManager(conf=EXAMPLES / 'arena', side='client') as client,
    ):
        server.join(client)
        server.tick(30)
        replica = client.get(Replica)  # the window's own looks are in the world too
        sent = [each for entity in client.world if entity in replica for each in replica.server_components(entity)]
        met = {component_info(each.__class__).name for each in sent}
    assert {'Shape', 'Fighter'} <= met <= printed.keys()
    assert [field['name'] for field in printed['Transform']['fields'] if field.get('angle')] == ['heading']
