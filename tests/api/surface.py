"""Lists the public API. Run this file to write the list to public.txt again."""

import argparse
import ast
import functools
import importlib
import inspect
import pkgutil
import sys
import textwrap
from enum import Enum
from pathlib import Path
from typing import NewType

import architect
import architect.plugins
from architect.cli import _parser
from architect.room import LobbyGuard

HELD = Path(__file__).with_name('public.txt')
PACKAGES = (
    'fsm',
    'host',
    'inspector',
    'level',
    'math',
    'persistent',
    'reload',
    'remote',
    'replay',
    'room',
    'testing',
    'ui',
)
MODULES = [
    'architect',
    *(f'architect.{name}' for name in PACKAGES),
    *(module.name for module in pkgutil.iter_modules(architect.plugins.__path__, 'architect.plugins.')),
    'architect.compact',
]
OPAQUE = {
    'CompIndex': (),
    'ComponentInfo': (
        'cls', 'family', 'fields', 'name', 'packed', 'persist', 'renamed_from', 'replicate', 'requires', 'singleton',
        'version',
    ),
}  # fmt: skip
"""The world's own records. Only these members of them are public."""
HANDED_OUT = {
    *OPAQUE, 'Audience', 'Cable', 'Caller', 'Canvas', 'Columns', 'CommandBus', 'DataSet', 'Document', 'EntityPool',
    'FlowField', 'JoinPoint', 'ListView', 'LobbyLogin', 'LocalPlayer', 'Matches', 'Method',
    'MinecraftGame', 'Neighbors', 'Node', 'Outline', 'Pace', 'Profiler', 'Recorder', 'RenderScheduler', 'ReplayResult',
    'Scope', 'Server', 'SoundHandle', 'Space', 'Squad', 'Template', 'Terrain', 'TickScheduler', 'Visit',
}  # fmt: skip
"""Classes whose instances users get from the framework, and never build."""
HOOKS = {'on_attach', 'on_destroy', 'on_init', 'on_load', 'on_ready'}
"""Only the manager calls these."""


@functools.cache
def exports():
    """Each public name, in full, and what it stands for."""
    modules = map(importlib.import_module, MODULES)
    return {f'{module.__name__}.{name}': getattr(module, name) for module in modules for name in sorted(module.__all__)}


def surface():
    names = [line for name, thing in exports().items() for line in describe(name, thing)]
    return [*names, *(f'conf.py: {key.name} = {key.default!r}' for key in conf_keys()), *commands()]


def describe(name, thing):
    if not callable(thing) or not is_ours(thing) or isinstance(thing, NewType):
        yield name
    elif (first := home_of(thing)) != name:
        yield f'{name} = {first}'
    elif isinstance(thing, type):
        bases = [home_of(base) or base.__name__ for base in thing.__bases__ if is_shown(base)]
        yield f'{name}{parameters(thing)}' + ''.join(f' < {base}' for base in bases)
        yield from (f'{name}.{member}{parameters(value)}' for member, value in members(thing).items())
    else:
        yield f'{name}{parameters(thing)}'


def is_ours(thing):
    return thing.__module__.partition('.')[0] == 'architect'


def is_shown(base):
    return home_of(base) if is_ours(base) else base.__module__ not in ('typing', 'abc') and base is not object


def home_of(thing):
    return next((name for name, other in exports().items() if other is thing), None)


def users_build(cls):
    """False where the manager calls the constructor, which may then come to take other things."""
    is_special = issubclass(cls, Enum | BaseException) or vars(cls).get('_is_protocol')
    return not (is_special or is_managed(cls) or cls.__name__ in HANDED_OUT or issubclass(cls, LobbyGuard))


def is_managed(cls):
    return bool({'__subsystem__', '__service__', '__plugin__'} & set(vars(cls)))


def members(cls):
    """Its own, and those of its bases that have no public name. What a decorator stores is its own business."""
    if issubclass(cls, Enum):
        return dict.fromkeys(cls.__members__)
    if issubclass(cls, architect.Mark) and cls is not architect.Mark:
        return {}
    found = {}
    for base in reversed(cls.__mro__):
        is_inherited = any(home_of(other) and issubclass(other, base) for other in cls.__mro__[1:])
        if is_ours(base) and not is_inherited:
            found |= dict.fromkeys(attributes(base)) | written(base)
    allowed = OPAQUE.get(cls.__name__, found.keys() - (HOOKS if is_managed(cls) else set()))
    return {name: found[name] for name in sorted(found) if name in allowed and is_public(name, found[name])}


def written(cls):
    return {
        name: getattr(cls, name) if isinstance(member, staticmethod | classmethod) else member
        for name, member in vars(cls).items()
    }


def attributes(cls):
    """The annotated names, and those that its methods set on `self`."""
    try:
        (tree,) = ast.parse(textwrap.dedent(inspect.getsource(cls))).body
    except (OSError, TypeError):
        return []
    stores = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)]
    return [
        *(node.target.id for node in tree.body if isinstance(node, ast.AnnAssign)),
        *(node.attr for node in stores if getattr(node.value, 'id', None) == 'self'),
    ]


def is_public(name, member):
    protocols = 'await', 'call', 'contains', 'enter', 'getitem', 'iter', 'len', 'setitem'
    if name.startswith('_'):
        return name.strip('_') in protocols and inspect.isfunction(member)
    if hasattr(getattr(member, 'fget', member), '__internal__'):
        return False
    return not (isinstance(member, type) and member.__name__.startswith('_'))


def parameters(thing):
    """Names, kinds and defaults. Annotations are left out, as each Python prints them in its own way."""
    if not callable(thing) or not hasattr(thing, '__module__') or not is_ours(thing):
        return ''
    if isinstance(thing, type) and not users_build(thing):
        return ''
    found = [p for p in inspect.signature(thing).parameters.values() if p.name != 'self']
    bare = [p.replace(annotation=p.empty, default=shown(p.default)) for p in found if not p.name.startswith('_')]
    return str(inspect.Signature(bare))


class Verbatim(str):
    __repr__ = str.__str__


def shown(default):
    if isinstance(default, Enum):
        return Verbatim(default.name)
    is_short = isinstance(default, bool | int | float | str | tuple | None) and len(repr(default)) < 60
    return default if is_short or default is inspect.Parameter.empty else Verbatim('...')


def conf_keys():
    """The framework declares them in tuples, and as attributes of classes."""
    exports()
    modules = [module for name, module in sys.modules.items() if name.startswith('architect.')]
    values = [value for module in modules for value in vars(module).values()]
    groups = [
        vars(each).values() if isinstance(each, type) else each for each in values if isinstance(each, type | tuple)
    ]
    keys = {key.name: key for group in groups for key in group if isinstance(key, architect.ConfKey)}
    return [keys[name] for name in sorted(keys)]


def commands():
    (action,) = (each for each in _parser()._actions if isinstance(each, argparse._SubParsersAction))  # noqa: SLF001
    for name, parser in action.choices.items():
        offered = [each for each in parser._actions[1:] if each.help != argparse.SUPPRESS]  # noqa: SLF001
        yield from (f'$ architect {name} {"|".join(each.option_strings) or each.dest}' for each in offered)


if __name__ == '__main__':
    HELD.write_text('\n'.join(surface()) + '\n', encoding='utf-8', newline='\n')
