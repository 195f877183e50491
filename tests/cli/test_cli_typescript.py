"""Compiles what `architect schema --typescript` prints. A `@ts-expect-error` line fails if the next one compiles."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PRELUDE = """
import { schema, type Game } from './schema.ts';
import type * as S from './schema.ts';
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
export declare function same<A, B>(...mismatch: Same<A, B> extends true ? [] : [never]): void;
export declare const game: Game;
export type Used = [S.Game, typeof schema];
"""
SAMPLE = """
type E = S.Everything;
same<S.Position, { x: number; y: number }>();
same<[E['nothing'], E['yes'], E['data'], E['huge'], E['target']], [null, boolean, Uint8Array, number, number]>();
same<[E['choice'], E['team'], E['status']], ['a' | 2, 'RED' | 'BLUE', ('FAST' | 'WET')[]]>();
same<[E['pair'], E['unique'], E['matrix']], [[number, string], number[], [[number, number], [number, number]]]>();
same<[E['by_cell'], E['moment'], E['maybe'], E['any_plain']], [Map<S.Cell, number>, string, number | null, unknown]>();
same<[S.Diary, E['grid']['shape'], E['tree']['children']], [{ scroll: string }, number[], S.Tree[]]>();
same<E['item'], S.Item | (S.Axe & { $type: 'Axe' })>();
same<E['union_other'], number | string | number[] | (S.Item & { $type: 'Item' }) | (S.Axe & { $type: 'Axe' })>();
same<Game['serverEvents'], { Waved: { hand: string; times?: number | bigint } }>();
same<Game['clientEvents'], { Waved: { hand: string; times: number } }>();
same<Game['serverMethods'], { 'Legs.walk': (x: number, keywords?: { fast?: boolean }) => S.Cell }>();
const bag = game.components.Bag, item = game.components.Everything.item;
export const narrowed = [bag.$type === 'Chest' && bag.locked, item.$type === 'Axe' && item.edge];
// @ts-expect-error
bag.locked;
// @ts-expect-error
item.edge;
// @ts-expect-error
game.components.Secret;
// @ts-expect-error
game.serverMethods['Legs.walk']('far');
// @ts-expect-error
game.serverMethods['Legs.walk'](1, true);
// @ts-expect-error
game.serverEvents.Waved = { times: 1 };
// @ts-expect-error
same<E['huge'], string>();
"""
ODD_GAME = r"""
    import enum
    from dataclasses import dataclass, make_dataclass
    from datetime import date
    from typing import Literal, TypedDict
    import numpy as np

    def record(name, *fields, base=()):
        return make_dataclass(name, fields, bases=base)

    NAMES = 'Game Map ReadonlyMap Sent Date Uint8Array NdArray string function schema Größe __proto__ Item Item AnyNode'
    Names = tuple[*(record(name, (f'n{n}', int)) for n, name in enumerate(NAMES.split()))]
    Keys = TypedDict('Keys', {'a b': int, "it's": bytes, '名前': dict[int, np.ndarray]}, total=False)
    Team = enum.Enum('Team', ['RED'])

    class Node: ...

    @dataclass
    class Branch(Node):
        children: list[Node]

    @dataclass
    class Twig(Branch): ...

    class Leaf(Node):
        def to_data(self): ...

        @classmethod
        def from_data(cls, data: list[Node]): ...

    @Component(replicate=True, name='2 odd')
    class Odd:
        names: Names
        keys: Keys
        node: Node
        text: Literal["it's", '"', '\\"', '\n\u2028', b'a', -(2**53), 2**64, None]
        alike: str | Team | date | list[int] | set[str] | dict[str, int]

    @Remote(from_clients=True)
    class Closed(Event):
        odd: Odd

    class Shop:
        @Remote
        class Closed(Event):
            at: int

    @SubsystemServer
    class Desk:
        def __init__(self, events: Events):
            events.on(Shop.Closed, print)

        @Remote
        def ask(self, function: int, function_: str, this: bool, keywords: float = 0, *, default: bool) -> None: ...

        @Remote
        def send(self, rows: list[list[int]], table: dict[str, tuple[bool]], node: Node) -> int: ...

    @SubsystemClient
    class Screen:
        @Remote
        def flash(self, times: int, color: str = '') -> None: ...

        @Remote
        def count(self) -> list[float]: ...
"""
ODD = r"""
type Odd = Game['components']['2 odd'];
type Int = number | bigint;
same<[Odd['names'][0], Odd['names'][12], Odd['names'][13]], [{ n0: Int }, { n12: Int }, { n13: Int }]>();
same<Odd['keys'], { 'a b'?: Int; "it's"?: Uint8Array; 名前?: Map<Int, S.NdArray> }>();
same<Odd['text'], "it's" | '"' | '\\"' | '\n\u2028' | Uint8Array | -9007199254740992n | 0x10000000000000000n | null>();
same<Extract<Odd['alike'], { $value: unknown }>['$value'], string | Int[] | string[]>();
same<Exclude<Odd['alike'], { $value: unknown }>, string | Map<string, Int>>();
same<Extract<Odd['alike'], { $type: 'list[int]' }>['$value'], Int[]>();
same<Odd['node']['$type'], 'Branch' | 'Twig' | 'Leaf'>();
same<keyof Game['clientEvents'], 'game.Closed' | 'game.Shop.Closed'>();
same<keyof Game['serverEvents'], 'game.Closed'>();
same<Game['clientMethods']['Screen.flash'], (times: Int, color?: string) => void>();
same<Game['clientMethods']['Screen.count'], () => readonly number[]>();
const { 'Desk.ask': ask, 'Desk.send': send } = game.serverMethods;
export const nothing: null = ask(1n, '', true, undefined, { default: true });
send([[1]] as const, new Map([['a', [true]]]), { $type: 'Leaf', $value: [{ $type: 'Twig', children: [] }] });
// @ts-expect-error
ask(1, '', true);
// @ts-expect-error
send([], new Map(), { children: [] });
"""
DUNGEON = """
same<Game['components']['Transform']['heading'], number>();
// @ts-expect-error
game.components.Transform.haeding;
// @ts-expect-error
game.serverMethods['No.such']();
"""


@pytest.fixture
def compile_with(architect, tmp_path):
    tsc = shutil.which('tsc', path=ROOT / 'clients/typescript/node_modules/.bin') or shutil.which('tsc')
    if not (tsc and shutil.which('node')):
        stop = pytest.fail if os.environ.get('CI') == 'true' else pytest.skip
        stop('This needs Node, and: npm ci --prefix clients/typescript')

    def check(code, *args):
        result = architect('schema', '--typescript', *args)
        assert result.returncode == 0, result.stderr
        (tmp_path / 'schema.ts').write_text(result.stdout, 'utf-8')
        (tmp_path / 'use.ts').write_text(PRELUDE + code, 'utf-8')
        flags = '--strict --erasableSyntaxOnly --noUnusedLocals --noEmit --allowImportingTsExtensions --lib es2022'
        compiled = subprocess.run([tsc, *flags.split(), 'use.ts'], capture_output=True, encoding='utf-8', timeout=200)
        assert (compiled.stdout, compiled.returncode) == ('', 0)
        return result.stdout

    return check


def test_every_kind_of_value_has_its_type(compile_with, tmp_path):
    shutil.copy(ROOT / 'tests/protocol/sample_session.py', tmp_path)
    (tmp_path / 'conf.py').write_text("MOD_MODULES = ['sample_session']")
    compile_with(SAMPLE)


@pytest.mark.slow
def test_any_name_survives_and_the_constant_is_the_json(compile_with, project, architect, tmp_path):
    project(ODD_GAME)
    constant = compile_with(ODD, '--bigint').partition('export const schema')[2]
    (tmp_path / 'print.js').write_text(f'const schema{constant}console.log(JSON.stringify(schema))', 'utf-8')
    printed = subprocess.run(['node', 'print.js'], capture_output=True, check=True, timeout=60).stdout
    assert json.loads(printed) == json.loads(architect('schema').stdout)


def test_kinds_give_their_options_and_may_define_one_name_in_two_ways(compile_with, project, tmp_path):
    kinds = {name: {'seats': 2, 'conf': {'MOD_SERVER_MODULES': [name]}} for name in ('int', 'str')}
    kinds['int']['options'] = 'game.Options'
    project('\nimport dataclasses\n@dataclasses.dataclass\nclass Options:\n    fast: bool = False', f'ROOMS = {kinds}')
    for name in kinds:
        method = f'    @Remote\n    def ask(self) -> {name}: ...'
        (tmp_path / f'{name}.py').write_text(f'from architect import *\n@Subsystem\nclass Desk:\n{method}')
    compile_with(
        """same<Game['rooms'], { int: { fast?: boolean }; str: never }>();
        same<ReturnType<Game['serverMethods']['Desk.ask']>, number | string>();"""
    )


@pytest.mark.slow
def test_the_dungeon_compiles(compile_with):
    compile_with(DUNGEON, str(ROOT / 'examples/dungeon'))
