"""What the readers of item, shop and dialogue files share. Each notes its mistakes, and goes on."""

from collections.abc import Iterable

from ...level import Document, Node

__all__ = ['definitions', 'read_count', 'read_words']


def definitions(documents: Iterable[Document], kind: str) -> dict[str, Node]:
    """The top-level entries of all the files, by id."""
    found: dict[str, Node] = {}
    for document in documents:
        for name, node in document.root.mapping(f'a mapping of each {kind} by its id').items():
            if found.setdefault(name, node) is not node:
                node.complain(f'this {kind} is defined at {found[name].where} too.\n  Rename or remove one.')
    return found


def read_count(node: Node | None, default: int, *, least: int = 0) -> int:
    if node is None:
        return default
    count: int = node.decode(int, default)
    if count < least:
        node.complain(f'expected a whole number of {least} or more, not {count}.')
        return default
    return count


def read_words(node: Node | None, default: str) -> str:
    """Text for a player to read, which can't be empty."""
    if node is None:
        return default
    words: str | None = node.decode(str)
    if words is not None and not words.strip():
        node.complain('expected some text, not nothing.\n  Put text that starts with # in quotes.')
    return words or default
