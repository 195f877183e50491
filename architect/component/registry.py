"""The component classes that one world knows, by name."""

from collections.abc import Callable, Container, Iterator, Mapping

from ..base.errors import ComponentError, DeclarationError
from ..base.source import describe, where
from .info import ComponentInfo, component_info


class Registry(Mapping[str, type]):
    """Maps names to component classes. A manager registers those that it finds; others are added on first use."""

    def __init__(self) -> None:
        self._classes: dict[str, type] = {}
        self.check_new: Callable[[type], None] = lambda cls: None
        """Called before a class is added, and may raise. The manager rejects components of disabled plugins."""

    def register(self, cls: type) -> ComponentInfo:
        """Registers a component, its bases and those that it requires. Raises `ComponentError` if a name is taken."""
        info = component_info(cls)
        known = self._classes.get(info.name)
        if known is None:
            self.check_new(cls)
            if info.replicate:
                _check_sendable(cls)
            for other in (*info.lineage[1:], *info.requires):
                self.register(other)
            known = self._classes.setdefault(info.name, cls)
        if known is not cls:
            raise _clash(info.name, known, cls)
        return info

    def forget(self, classes: Container[type]) -> None:
        self._classes = {name: cls for name, cls in self._classes.items() if cls not in classes}

    def __getitem__(self, name: str) -> type:
        return self._classes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._classes)

    def __len__(self) -> int:
        return len(self._classes)


def _check_sendable(cls: type) -> None:
    """This can't run when the class is declared, because its annotations may name classes that come later."""
    from ..base.codec import Codec, CodecError  # the codec loads only if it is used
    from ..base.codec.converter import Converter, at

    try:
        for name, converter in Codec().record(cls).fields.items():
            at(name, Converter.check, converter)
    except CodecError as error:
        raise DeclarationError(f"{describe(cls)} can't be replicated, because of its field {error}") from None


def _clash(name: str, known: type, new: type) -> ComponentError:
    if (known.__module__, known.__qualname__) == (new.__module__, new.__qualname__):
        return ComponentError(
            f'{name} ({where(new)}) was redefined, and this world knows the earlier class.\n'
            '  After redefining a class, as in a notebook, make a new manager.'
        )
    if known.__module__ != new.__module__ and where(known) == where(new):
        module = min(known.__module__, new.__module__, key=len)
        return ComponentError(
            f'{name} ({where(new)}) was imported twice, as {known.__module__} and as {new.__module__}.\n'
            + (
                '  Move it out of the script that you run, into a module of its own.'
                if '__main__' in (known.__module__, new.__module__)
                else f'  In a package, import it relatively everywhere: "from .{module} import {new.__name__}".'
            )
        )
    return ComponentError(
        f'Two components are named {name!r}: {where(known)} and {where(new)}.\n'
        "  Give one another name with @Component(name='...')."
    )
