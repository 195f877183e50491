"""The registry of items, and the plugin that loads it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ... import (
    Entity,
    OnAdd,
    Plugin,
    PluginBase,
    Service,
    SubsystemServer,
    UsageError,
    World,
    did_you_mean,
    field,
)
from ...level import DataFiles, Document, Node, Templates, count_of, definitions_of, fields_of, text_of
from .bags import Inventory
from .refusals import Gone, NoRoom
from .stacks import DEFAULT_MAX_STACK, ItemStack

GOLD = 'gold'


@Plugin('inventory', version='1.0.0')
class InventoryPlugin(PluginBase):
    """Items defined in YAML, and bags with fixed slots or growing stacks."""

    @dataclass
    class Settings:
        files: list[Path] = field(default_factory=list)

    def __init__(self, items: Items) -> None:
        self._items = items  # built now, so that mistakes in the files stop the boot on either side


@dataclass(frozen=True, slots=True)
class ItemDef:
    id: str
    name: str
    max_stack: int = DEFAULT_MAX_STACK
    weight: float = 0.0


@Service
class Items:
    """The items by id, on both sides. Gold is always one. Until a file is listed, any id is a plain item."""

    def __init__(self, files: DataFiles, settings: InventoryPlugin.Settings) -> None:
        self._takes_any_id = not settings.files
        self._defined = files.register(_read_items, *settings.files)

    def __contains__(self, item_id: object) -> bool:
        return isinstance(item_id, str) and (self._takes_any_id or item_id in self._defined.value)

    def __iter__(self) -> Iterator[str]:
        return iter(self._defined.value)

    def __getitem__(self, item_id: str) -> ItemDef:
        if item_id not in self:
            raise UsageError(f'There is no item {item_id!r}.{self._advice(item_id)}')
        return self._defined.value.get(item_id) or _plain_item(item_id)

    def stack(self, item_id: str, quantity: int = 1) -> ItemStack:
        return ItemStack(item_id, quantity, self[item_id].max_stack)

    def weigh(self, held: Inventory | ItemStack) -> float:
        stacks = held.stacks if isinstance(held, Inventory) else [held]
        return math.fsum(self[stack.item_id].weight * stack.quantity for stack in stacks)

    def check_id(self, item_id: str, node: Node) -> None:
        """For the loader of a file that names items: notes a mistake at `node` where there is no such item."""
        if item_id not in self:
            node.complain(f'there is no item {item_id!r}.{self._advice(item_id)}')

    def _advice(self, item_id: str) -> str:
        return did_you_mean(item_id, self) or "\n  Define it in one of the inventory plugin's files."


@SubsystemServer
class InventorySystem:
    def __init__(self, world: World, items: Items, templates: Templates) -> None:
        self._world, self._items = world, items
        templates.check_field(Inventory, 'starting_items', lambda wanted: [items[item_id] for item_id in wanted])
        templates.check_field(Inventory, 'slots', lambda slots: [items[stack.item_id] for stack in slots if stack])

    def on_init(self) -> None:
        for entity, bag in self._world.query(Inventory):
            self._pack(entity, bag)

    def bag_of(self, player: Entity) -> Inventory:
        """Raises `Gone` or `NoRoom` where there is no such player, or no bag."""
        if player not in self._world:
            raise Gone('You are not in the world.')
        if (bag := self._world.try_get(player, Inventory)) is None:
            raise NoRoom('You have no bag.')
        return bag

    @OnAdd(Inventory)
    def _pack(self, entity: Entity, bag: Inventory) -> None:
        wanted, bag.starting_items = bag.starting_items, {}  # first, or a mistake in them would be saved
        try:
            bag.exchange({}, [self._items.stack(item_id, count) for item_id, count in wanted.items()])
        except NoRoom:
            raise UsageError(
                f"The starting_items of entity {entity} don't fit in its {bag.capacity} slots: {wanted}."
            ) from None


def _plain_item(item_id: str) -> ItemDef:
    name = item_id.replace('_', ' ').capitalize()
    return ItemDef(item_id, name, 1_000_000_000 if item_id == GOLD else DEFAULT_MAX_STACK)


def _read_items(documents: list[Document]) -> dict[str, ItemDef]:
    written = {item_id: _read_item(item_id, node) for item_id, node in definitions_of(documents, 'item').items()}
    return {GOLD: _plain_item(GOLD)} | written


def _read_item(item_id: str, node: Node) -> ItemDef:
    plain, keys = _plain_item(item_id), fields_of(node, ('name', 'max_stack', 'weight'))
    name = text_of(keys.get('name'), plain.name)
    weight = keys['weight'].decode(float, plain.weight) if 'weight' in keys else plain.weight
    if not 0 <= weight < math.inf:
        keys['weight'].complain(f'expected a finite number of 0 or more, not {weight:g}.')
    return ItemDef(item_id, name, count_of(keys.get('max_stack'), plain.max_stack, least=1), weight)
