"""Actions and contexts from YAML. Each reader notes its mistakes, and goes on."""

from collections.abc import Collection
from typing import Any

from ...level import Document, Node, fields_of
from .declarations import KINDS, Action, Binding, Context
from .keys import find_key, key_advice
from .modifiers import Modifier
from .triggers import Trigger


def read_files(documents: list[Document]) -> tuple[dict[str, Action], dict[str, Context]]:
    files = [fields_of(document.root, ('actions', 'contexts')) for document in documents]
    actions = {name: _action(name, node) for name, node in _entries(files, 'action').items()}
    return actions, {name: _context(name, node, actions) for name, node in _entries(files, 'context').items()}


def _entries(files: list[dict[str, Node]], kind: str) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for section in filter(None, (file.get(f'{kind}s') for file in files)):
        for name, node in section.mapping(f'a mapping of each {kind} by its name').items():
            if not name:
                node.complain(f'this {kind} needs a name.')
            elif found.setdefault(name, node) is not node:
                node.complain(f'this {kind} is defined at {found[name].where} too.\n  Rename or remove one.')
    return found


def _action(name: str, node: Node) -> Action:
    parts = {'kind': node} if _is_word(node) else fields_of(node, ('kind', 'modifiers', 'triggers'))
    kind = parts['kind'].decode(str, 'button') if 'kind' in parts else 'button'
    if kind.lower() not in KINDS:
        parts['kind'].complain(f'{kind!r} is no kind of action.\n  The kinds are {", ".join(KINDS)}.')
        kind = 'button'
    return Action(name, kind, **_rules(parts))


def _context(name: str, node: Node, actions: Collection[str]) -> Context:
    parts = fields_of(node, ('priority', 'enabled', 'bindings'), needs='bindings')
    by_action = parts['bindings'].mapping('a mapping of keys by action') if 'bindings' in parts else {}
    for action, keys in by_action.items():
        if action not in actions:
            advice = keys.suggest(action, actions) or '\n  Declare it under actions.'
            keys.complain(f'there is no action {action!r}.{advice}')
    return Context(
        name,
        {action: list(filter(None, map(_binding, _one_or_more(keys)))) for action, keys in by_action.items()},
        priority=parts['priority'].decode(int, 0) if 'priority' in parts else 0,
        enabled=parts['enabled'].decode(bool, True) if 'enabled' in parts else True,
    )


def _binding(node: Node) -> Binding | None:
    parts = {'key': node} if _is_word(node) else fields_of(node, ('key', 'modifiers', 'triggers'), needs='key')
    rules = _rules(parts)
    written = parts['key'].decode(str) if 'key' in parts else None
    key = find_key(written)
    if written is not None and key is None:
        parts['key'].complain(f'there is no key {written!r}.{key_advice(written)}')
    return Binding(key, **rules) if key else None


def _rules(parts: dict[str, Node]) -> dict[str, Any]:
    return {
        option: [rule for node in _one_or_more(parts[option]) if (rule := _rule(node, base))]
        for option, base in (('modifiers', Modifier), ('triggers', Trigger))
        if option in parts
    }


def _rule(node: Node, base: type) -> Any:
    if _is_word(node) or (isinstance(node.data, dict) and {'type', '$type'} & node.data.keys()):
        return node.decode(base)
    example = '{type: Hold, seconds: 1}' if base is Trigger else '{type: Scale, by: 2}'
    node.complain(f'expected the name of a {base.__name__.lower()}, or a mapping with its type.\n  Write {example}.')
    return None


def _is_word(node: Node) -> bool:
    return isinstance(node.data, str) and node.data != ''


def _one_or_more(node: Node) -> list[Node]:
    return [node] if _is_word(node) or isinstance(node.data, dict) else node.sequence()
