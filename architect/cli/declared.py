"""What a project declares, found without running it."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..base.mark import Mark, marks_of, members_of
from ..base.source import is_framework, place
from ..component.info import component_info, is_component
from ..core.boot import collect
from ..core.conf import Conf
from ..core.loader import BUNDLED, PluginLoader
from ..core.scan import declarations_under, is_bound
from ..remote.contract import Exposed
from ..remote.logins import Guard
from .terminal import Row


def scanned_classes(conf: Conf) -> list[type]:
    return collect([], conf, 'both', PluginLoader(conf)).scanned


def marked(classes: list[type], is_wanted: Callable[[Mark], bool]) -> list[tuple[str, Any]]:
    """The methods that have such a mark, each with its 'Class.method'."""
    members = [
        (f'{cls.__name__}.{name}', each) for cls in filter(is_bound, classes) for name, each in members_of(cls).items()
    ]
    return [(name, member) for name, member in members if any(map(is_wanted, marks_of(member)))]


def is_remote(mark: Mark) -> bool:
    return isinstance(mark, Exposed)


def is_login(mark: Mark) -> bool:
    return isinstance(mark, Guard)


def has_network(classes: list[type]) -> bool:
    """Whether the game declares anything for one. Bundled components are replicated in any game, so they don't tell."""
    own = [cls for cls in classes if not cls.__module__.startswith(f'{BUNDLED}.')]
    is_sent = any('__remote__' in vars(cls) or (is_component(cls) and component_info(cls).replicate) for cls in own)
    return is_sent or bool(marked(classes, is_remote) or marked(classes, is_login))


def unlisted_modules(conf: Conf, classes: list[type]) -> Iterator[Row]:
    files = (getattr(sys.modules.get(cls.__module__), '__file__', None) for cls in classes)
    scanned = {Path(file).resolve() for file in files if file}
    folders = {conf.folder, *(path.parent for path in scanned)}  # any other may hold tools or benchmarks
    for path, names in declarations_under(conf.folder):
        if path.resolve() not in scanned and path.resolve().parent in folders and not is_framework(str(path)):
            yield (f'{place(path)} declares {", ".join(names)}, but the conf does not list it.',)
