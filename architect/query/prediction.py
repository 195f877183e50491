"""`Prediction`: what a game can ask about prediction."""

from collections.abc import Iterable

from ..base.entity import Entity
from ..base.internal import internal
from ..base.runner import Runner
from ..base.scope import Handle
from ..base.service import Service
from ..component.info import component_info
from ..event.signal import EventSignal
from .predicted import R, Stepping


@Service
class Prediction:
    """The service that tells a `@Predicted` method whom it runs for, and a client how well it predicts."""

    def __init__(self, runner: Runner, stepping: Stepping) -> None:
        self.entities: list[Entity] = []
        """On a client, the entities that it predicts: its own that have an input component, and the included."""
        self.corrections = 0
        """How often the server's state of those entities was not what this client had predicted."""
        self.last_correction = ''
        """What the latest correction was about, in words."""
        self._included: list[type] = []
        self._runner, self._stepping = runner, stepping
        self._corrected = EventSignal('Emitted with an entity, and its components before the correction.', runner)

    @property
    def repeating(self) -> bool:
        """Whether a client is running the predicted passes again, after a correction."""
        return self._runner.repeating is not None

    def steps(self, entity: Entity) -> bool:
        """Whether the predicted pass that is running should act on this entity. A `@Query` asks this for you."""
        return self._stepping.steps(entity)

    def among(self, rows: Iterable[R]) -> Iterable[R]:
        """Filters the rows of `world.query` by `steps`."""
        return self._stepping.among(rows)

    @property
    def is_partial(self) -> bool:
        """Whether `steps` may be false for some entity. If not, a pass needn't ask."""
        return self._stepping.is_partial

    @property
    def is_isolated(self) -> bool:
        """Whether the running pass must not even push the entities that don't step, as on a client."""
        return self._stepping.only is not None

    def include(self, cls: type) -> Handle:
        """Makes a client also predict the entities that have this component, such as lifts. Returns a handle to stop.

        Raises `ComponentError` if the class is not a component.
        """
        self._included.append(component_info(cls).cls)
        return self._runner.adopt(Handle(lambda: self._included.remove(cls)))

    @property
    @internal
    def included(self) -> list[type]:
        return self._included

    @property
    @internal
    def corrected(self) -> EventSignal:
        return self._corrected
