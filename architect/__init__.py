"""Architect: subsystems, components and queries for games, game servers and simulations.

An entity is an id. A component is a dataclass that an entity holds. A subsystem is a class that holds game logic.

Mark classes with `@Component` and `@Subsystem`, and methods with `@Sched.Tick`, `@Query` and `@EventListener`. Then
pass the classes to a `SubsystemManager`, or list their modules in a conf.py. The manager builds the subsystems, and
calls their methods each time that you call `tick()`.
"""

import importlib
from typing import TYPE_CHECKING

from .base.entity import Entity
from .base.errors import (
    ArchitectError,
    ComponentError,
    ConfError,
    DeadEntityError,
    DeclarationError,
    MissingComponentError,
    PluginError,
    QueryError,
    RelationError,
    ScheduleError,
    ServiceError,
    UsageError,
    ValidationError,
)
from .base.mark import Mark
from .base.method import Method, Stage
from .base.scope import Callback, Handle, Scope
from .base.service import ConfKey, Service
from .base.spelling import did_you_mean
from .base.time import Time, checked_amount, count_down
from .component.declare import Component
from .component.fields import field, relation
from .component.index import CompIndex
from .component.info import component_info
from .component.lookup import Lookup
from .component.marks import OnAdd, OnRemove
from .component.neighbors import Neighbors
from .component.packed.columns import Columns
from .component.query_cache import Matches
from .component.relations import ChildOf
from .component.space import Space
from .component.world import World
from .core import wiring as _wiring
from .core.aspect.marks import After, AfterReturning, AfterThrowing, Aspect, Before, Replace
from .core.aspect.weaver import JoinPoint
from .core.bus import CommandBus
from .core.config.conf import Conf
from .core.manager import SubsystemManager
from .core.pace import Pace
from .core.plugin import Plugin, PluginBase
from .core.probes import Probes
from .core.profiler import Profiler
from .core.sides import create_client, create_server
from .core.subsystem import ClientSubsystem, ServerSubsystem, Subsystem, SubsystemClient, SubsystemServer
from .event.chain import EventChain
from .event.event import ChainedEvent, Event
from .event.events import Events
from .event.listener import EventListener
from .event.signal import EventSignal
from .query.mark import Query
from .query.predicted import Predicted
from .query.prediction import Prediction
from .query.terms import added, changed
from .sched.coroutines import Async
from .sched.future import CancelledError, Future, InvalidStateError
from .sched.marks import Sched
from .sched.task import Phase, Slot
from .sched.tick import RenderScheduler, TickScheduler
from .sched.waits import gather, offload, race, wait, wait_for

if TYPE_CHECKING:
    from .command import Command, CommandError, Commands, Sender
    from .remote import Remote

__all__ = [
    'After',
    'AfterReturning',
    'AfterThrowing',
    'ArchitectError',
    'Aspect',
    'Async',
    'Before',
    'Callback',
    'CancelledError',
    'ChainedEvent',
    'ChildOf',
    'ClientSubsystem',
    'Columns',
    'Command',
    'CommandBus',
    'CommandError',
    'Commands',
    'CompIndex',
    'Component',
    'ComponentError',
    'Conf',
    'ConfError',
    'ConfKey',
    'DeadEntityError',
    'DeclarationError',
    'Entity',
    'Event',
    'EventChain',
    'EventListener',
    'EventSignal',
    'Events',
    'Future',
    'Handle',
    'InvalidStateError',
    'JoinPoint',
    'Lookup',
    'Mark',
    'Matches',
    'Method',
    'MissingComponentError',
    'Neighbors',
    'OnAdd',
    'OnRemove',
    'Pace',
    'Phase',
    'Plugin',
    'PluginBase',
    'PluginError',
    'Predicted',
    'Prediction',
    'Probes',
    'Profiler',
    'Query',
    'QueryError',
    'RelationError',
    'Remote',
    'RenderScheduler',
    'Replace',
    'Sched',
    'ScheduleError',
    'Scope',
    'Sender',
    'ServerSubsystem',
    'Service',
    'ServiceError',
    'Slot',
    'Space',
    'Stage',
    'Subsystem',
    'SubsystemClient',
    'SubsystemManager',
    'SubsystemServer',
    'TickScheduler',
    'Time',
    'UsageError',
    'ValidationError',
    'World',
    'added',
    'changed',
    'checked_amount',
    'component_info',
    'count_down',
    'create_client',
    'create_server',
    'did_you_mean',
    'field',
    'gather',
    'offload',
    'race',
    'relation',
    'wait',
    'wait_for',
]

_wiring.SERVICE_FOR_KEY.update(TEMPLATES='architect.level:Templates', SCENES='architect.level:Scenes')
_wiring.SECTIONS.update(
    data_files='architect.level.description:data_files',
    notes='architect.level.description:notes',
    remote_methods='architect.remote.description:remote_methods',
    logins='architect.remote.description:logins',
)

_LAZY_MODULES = {'Remote': '.remote'} | dict.fromkeys(('Command', 'CommandError', 'Commands', 'Sender'), '.command')
"""These names load on first use, so that a game without a network or commands starts sooner."""

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name):
        if f'.{name}' in _LAZY_MODULES.values():
            return importlib.import_module(f'.{name}', __name__)
        if name not in _LAZY_MODULES:
            raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
        value = globals()[name] = getattr(importlib.import_module(_LAZY_MODULES[name], __name__), name)
        return value

    def __dir__():
        return sorted({*globals(), *__all__})
