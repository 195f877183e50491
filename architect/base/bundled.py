"""Which bundled plugin has a component. It reads the plugins' source, because importing them all would be slow."""

import functools
import re
from collections.abc import Iterable

from .source import PACKAGE

# Those with name= are a plugin's private state.
_COMPONENT = re.compile(r'^@Component\b(?!\(name=)(?:\((?:.|\n )*?\n?\))?\nclass ([A-Z]\w*)', re.MULTILINE)


def plugin_advice(names: Iterable[str]) -> str:
    """Returns lines to append to an error about unknown components, or '' if no bundled plugin has any of them."""
    homes = {name: _plugins_by_component()[name] for name in names if name in _plugins_by_component()}
    if not homes:
        return ''
    facts = ', and '.join(f'{name} comes with the plugin {plugin!r}' for name, plugin in homes.items())
    listed = ', '.join(map(repr, dict.fromkeys(homes.values())))
    return f"\n  {facts}.\n  Add {listed} to the conf's PLUGINS. If you declared your own, list its module."


@functools.cache
def _plugins_by_component() -> dict[str, str]:
    folder = PACKAGE / 'plugins'
    plugins = {path: path.relative_to(folder).with_suffix('').parts[0] for path in sorted(folder.rglob('*.py'))}
    plugins |= dict.fromkeys(PACKAGE.glob('host/media/appearance.py'), 'appearance')
    plugins |= dict.fromkeys(PACKAGE.glob('host/media/effects.py'), 'effects')
    return {
        name: f'$vendor.{plugin}'
        for path, plugin in plugins.items()
        for name in _COMPONENT.findall(path.read_text('utf-8'))
    }
