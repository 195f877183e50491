"""Exporting a group of entities as bytes, and importing them into any world."""

from __future__ import annotations

from ..base.entity import Entity
from ..component.transient import Transient
from ..core.manager import SubsystemManager
from .dependents import with_dependents
from .format import GroupBody, damaged, pack, seal, unpack, unseal
from .reading import TableReader
from .unknown import UnknownComponents
from .writing import TableWriter


def export_entities(manager: SubsystemManager, *roots: Entity) -> bytes:
    """Returns some entities as bytes, together with every entity that would be despawned with them.

    They stay in the world. A `Transient` one is left out, unless it is a root. Raises DeadEntityError if a root doesn't
    exist, and SaveError if a value can't be saved.
    """
    entities = sorted(with_dependents(manager.world, roots, skip=manager.world.index.stores.get(Transient, ())))
    return seal(
        'architect.group', GroupBody(pack(entities), TableWriter(manager).group(entities), list(map(int, roots)))
    )


def import_entities(manager: SubsystemManager, data: bytes) -> list[Entity]:
    """Spawns the entities from `export_entities` under new ids. Returns the roots' ids, in the order exported.

    References within the group are updated. A reference to an entity outside the group becomes an id that no entity
    ever has, and a component with a relation to one is left out. If it raises SaveError, nothing has changed.
    """
    world, body = manager.world, unseal('architect.group', data, GroupBody)
    reader = TableReader(manager, unpack(body.entities), world.next_id, renumber=True)
    new_ids = reader.new_ids or {}
    if not new_ids.keys() >= set(body.roots):
        raise damaged('one of its root entities is missing')
    with world.loading() as load:
        reader.stage(body.tables, load)
        if reader.unknown:
            manager.get(UnknownComponents).adopt(reader.unknown, world)
        world.set_next_id(reader.next_id)
    return [Entity(new_ids[root]) for root in body.roots]
