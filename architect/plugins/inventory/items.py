"""The registry of items, and the plugin that loads it."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ... import (
    Entity,
    OnAdd,
    Plugin,
    PluginBase,
    Service,
    SubsystemManager,
    SubsystemServer,
    UsageError,
    World,
    did_you_mean,
    field,
)
from ...base.internal import internal
from ...level import DataFiles, Document, Node, Templates, count_of, definitions_of, fields_of, text_of
from .bags import Inventory
from .refusals import Gone, NoRoom
from .stacks import DEFAULT_MAX_STACK, ItemStack

GOLD = 'gold'
_FIX = "\n  Define it in one of the inventory plugin's files."

log = logging.getLogger('architect')


@Plugin('inventory', version='1.0.0')
class InventoryPlugin(PluginBase):
    """Items defined in data files, and bags with fixed slots or growing stacks."""

    @dataclass
    class Settings:
        files: list[Path] = field(default_factory=list)

    def __init__(self, items: Items) -> None:
        self._items = items  # built now, so that mistakes in the files stop the boot on either side


@dataclass(frozen=True, slots=True)
class ItemDef:
    """The definition of one kind of item."""

    id: str
    name: str
    max_stack: int = DEFAULT_MAX_STACK
    weight: float = 0.0


@Service
class Items:
    """The service that holds the item definitions by id, on both the server and the client.

    Gold is always defined. If the plugin has no files, any id is an item with the default values.
    """

    def __init__(self, files: DataFiles, settings: InventoryPlugin.Settings) -> None:
        manager = SubsystemManager.get_instance()  # not a parameter, because games' subclasses pass only the others
        self._takes_any_id = not settings.files
        self._is_client = manager.side == 'client'
        self._defined = files.register(_read_items, *settings.files)
        self._removed: dict[str, ItemDef] = {}

    def __contains__(self, item_id: object) -> bool:
        """Whether the id is valid. An item that was removed from the files is not."""
        return isinstance(item_id, str) and (self._takes_any_id or item_id in self._defined.value)

    def __iter__(self) -> Iterator[str]:
        """Iterates over the ids of the defined items."""
        return iter(self._defined.value)

    def __getitem__(self, item_id: str) -> ItemDef:
        """Returns an item's definition, including one that `keep` has kept.

        For an unknown id, it raises `UsageError` on a server, and works like `keep` on a client.
        """
        # A client can't know which removed items its server keeps.
        is_kept = isinstance(item_id, str) and (self._is_client or item_id in self._removed)
        return self.keep(item_id) if is_kept else self.require(item_id)

    @internal
    def require(self, item_id: str) -> ItemDef:
        """Returns the item as the files define it. Raises `UsageError` for any other id, even one that is kept."""
        if item_id not in self:
            raise UsageError(f'There is no item {item_id!r}.{did_you_mean(item_id, self) or _FIX}')
        return self._defined.value.get(item_id) or _plain_item(item_id)

    def keep(self, item_id: str, max_stack: int = DEFAULT_MAX_STACK) -> ItemDef:
        """Returns the item for an id that came from a save, and never raises.

        An item that was removed from the files is logged once, and stays usable with the default name, no weight and
        this `max_stack`.
        """
        if item_id in self:
            return self.require(item_id)
        if item_id not in self._removed:
            log.warning('The item %r is in the game, but no file defines it. It is kept, and weighs nothing.', item_id)
            self._removed[item_id] = replace(_plain_item(item_id), max_stack=max_stack)
        return self._removed[item_id]

    def stack(self, item_id: str, quantity: int = 1) -> ItemStack:
        """Returns a new stack of that item, with the item's `max_stack`."""
        return ItemStack(item_id, quantity, self[item_id].max_stack)

    def weigh(self, held: Inventory | ItemStack) -> float:
        """Returns the total weight of a bag or a stack."""
        stacks = held.stacks if isinstance(held, Inventory) else [held]
        return math.fsum(self.keep(stack.item_id, stack.max_stack).weight * stack.quantity for stack in stacks)

    def check_id(self, item_id: str, node: Node) -> None:
        """Records a mistake at `node` if there is no such item. Use it in the loader of a file that names items."""
        if item_id not in self:
            node.complain(f'there is no item {item_id!r}.{node.suggest(item_id, self._defined.value) or _FIX}')


@SubsystemServer
class InventorySystem:
    """The subsystem that gives bags their starting items, and updates them when the item files change."""

    def __init__(self, world: World, items: Items, templates: Templates) -> None:
        manager = SubsystemManager.get_instance()  # not a parameter, because games' subclasses pass only the others
        self._world, self._items, self._settings = world, items, manager.get(InventoryPlugin.Settings)
        templates.check_field(Inventory, 'starting_items', lambda wanted: [*map(items.require, wanted)])
        templates.check_field(Inventory, 'slots', lambda slots: [items.require(each.item_id) for each in slots if each])
        manager.get(DataFiles).reloaded.on(self._update_all)

    def on_init(self) -> None:
        for entity, bag in self._world.query(Inventory):
            self._add_starting_items(entity, bag)

    def bag_of(self, player: Entity) -> Inventory:
        """Returns the player's bag. Raises `Gone` if there is no such entity, or `NoRoom` if it has no bag."""
        if player not in self._world:
            raise Gone('You are not in the world.')
        if (bag := self._world.try_get(player, Inventory)) is None:
            raise NoRoom('You have no bag.')
        return bag

    @OnAdd(Inventory)
    def _add_starting_items(self, entity: Entity, bag: Inventory) -> None:
        if self._world.is_loading:
            self._update(bag)
        wanted, bag.starting_items = bag.starting_items, {}  # first, or a mistake in them would be saved
        try:
            bag.exchange({}, [self._items.stack(item_id, count) for item_id, count in wanted.items()])
        except NoRoom:
            raise UsageError(
                f"The starting_items of entity {entity} don't fit in its {bag.capacity} slots: {wanted}."
            ) from None

    def _update_all(self) -> None:
        for _, bag in self._world.query(Inventory):
            self._update(bag)

    def _update(self, bag: Inventory) -> None:
        """Updates a bag that was filled under older item files."""
        if self._settings.files:  # without any, each stack has the max_stack that the game gave it
            held = [self._items.keep(stack.item_id, stack.max_stack) for stack in bag.stacks]
            limits = {item.id: item.max_stack for item in held if item.id in self._items}
            bag._set_limits(limits)  # noqa: SLF001 - games subclass Inventory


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
