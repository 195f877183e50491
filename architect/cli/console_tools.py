"""The console's own commands, which are the inspector's basics."""

import inspect
from collections.abc import Callable
from typing import Any

from ..base import hints
from ..base.codec import Text
from ..base.errors import ArchitectError
from ..command import CommandError, Commands, Sender
from ..command.syntax import Syntax
from ..core.manager import SubsystemManager
from ..inspector.edits import Edits
from ..inspector.entities import EntityViews
from ..inspector.json_values import parse
from .terminal import counted

_MOST_ROWS = 50


class ConsoleTools:
    """They are not in `Commands`, where they would take names from the game, and a chat could reach them."""

    def __init__(self, manager: SubsystemManager) -> None:
        self._manager, self._edits, self._views = manager, manager.get(Edits), EntityViews(manager)
        tools: list[Callable[..., str | None]] = [self.entities, self.show, self.set, self.spawn, self.despawn]
        self._tools = {tool.__name__: tool for tool in (*tools, self.pause, self.step, self.resume)}

    def execute(self, line: str) -> Any:
        """Runs a line as one of the game's commands, or else as one of these."""
        first, *rest = line.split(None, 1) or ['']
        name, arguments = first.removeprefix('/').casefold(), ''.join(rest).strip()
        commands = self._manager.get(Commands)
        tools = {each: tool for each, tool in self._tools.items() if each not in commands}
        if name in tools:
            # The last parameter takes the rest of the line, as it was typed, because JSON has spaces and quotes.
            words = arguments.split(None, len(hints.signature(tools[name]).parameters) - 1)
            try:
                return tools[name](*_syntax(tools[name]).bind(list(map(Text, words)), Sender('console')).args)
            except ArchitectError as error:  # a traceback would say nothing to whoever typed it
                raise CommandError(str(error)) from None
        if name == 'help' and arguments.casefold() in tools:
            tool = tools[arguments.casefold()]
            return f'{_syntax(tool).usage}\n{inspect.getdoc(tool)}'
        reply = self._edits.apply({'op': 'command', 'line': line}) if name else None
        if name == 'help' and not arguments:
            rows = [(_syntax(tool).usage, str(tool.__doc__).partition('\n')[0]) for tool in tools.values()]
            return '\n'.join([str(reply), '', *(f'{usage:32}{text}' for usage, text in rows)])
        return reply

    def entities(self, query: str = '') -> str:
        """Lists the entities, or those that match a query such as <Health,!Dead>."""
        found = self._views.entities(query, limit=_MOST_ROWS)
        lines = [f'{row["id"]:>6}  {row["label"]}: {", ".join(row["components"])}' for row in found['rows']]
        shown = f', of which these are the first {_MOST_ROWS}' if found['total'] > _MOST_ROWS else ''
        return '\n'.join([*lines, f'{counted(found["total"], "entity", "entities")}{shown}.'])

    def show(self, entity: int) -> str:
        """Shows an entity's components. The id 0 stands for the singletons."""
        found = self._views.entity(entity)
        lines = [f'{entity}  {found["label"]}']
        for component in found['components']:
            fields = ', '.join(f'{field["name"]}={field["text"]}' for field in component['fields'])
            lines.append(f'  {component["name"]}({fields})')
        return '\n'.join(lines)

    def set(self, entity: int, field: str, value: str) -> None:
        """Sets a field, as in: set 7 Health.current 50

        The value is a bare word, or JSON if it begins with a bracket or a double quote.
        """
        component, _, name = field.rpartition('.')
        if not component:
            raise CommandError(f'{field!r} names no component.\n  Write Component.field, as in Health.current.')
        self._edits.apply({'op': 'set', 'entity': entity, 'component': component, 'field': name, 'text': value})

    def spawn(self, template: str = '') -> str:
        """Spawns an entity from a template.

        Components may follow it, or take its place, as JSON: spawn slime {"Transform": {"x": 64}}
        """
        name, brace, rest = template.partition('{')
        components = parse(brace + rest) if brace else {}
        entity = self._edits.apply({'op': 'spawn', 'template': name.strip() or None, 'components': components})
        return f'Spawned entity {entity}.'

    def despawn(self, entity: int) -> None:
        """Despawns an entity."""
        self._edits.apply({'op': 'despawn', 'entity': entity})

    def pause(self) -> str:
        """Stops the ticks."""
        self._manager.pace.hold()
        return f'Paused at tick {self._manager.time.tick:,}.'

    def step(self, ticks: int = 1) -> None:
        """Runs some ticks, and pauses. The next line waits for them."""
        self._manager.pace.step(ticks)

    def resume(self) -> None:
        """Lets the ticks run again."""
        self._manager.pace.held = False


def _syntax(tool: Callable[..., Any]) -> Syntax:
    parameters = list(hints.signature(tool).parameters.values())
    return Syntax(tool.__name__, 'the console', parameters, lambda parameter: parameter.annotation)
