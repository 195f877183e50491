"""`Prediction`: what a game can ask about prediction."""

from ...base.entity import Entity
from ...base.internal import internal
from ...base.runner import Runner
from ...base.service import Service
from ...event.signal import EventSignal
from ...query.predicted import Stepping


@Service
class Prediction:
    """The service that tells a `@Predicted` method whom it runs for, and a client how well it predicts."""

    def __init__(self, runner: Runner, stepping: Stepping) -> None:
        self.entities: list[Entity] = []
        """On a client, the entities that it predicts: its own that have an input component. Elsewhere it is empty."""
        self.corrections = 0
        """How often the server's state of those entities was not what this client had predicted."""
        self._runner, self._stepping = runner, stepping
        self._corrected = EventSignal('Emitted with an entity, and its components before the correction.', runner)

    @property
    def repeating(self) -> bool:
        """Whether a client is running the predicted passes again, after a correction."""
        return self._runner.repeating is not None

    def steps(self, entity: Entity) -> bool:
        """Whether the predicted pass that is running should act on this entity. A `@Query` asks this for you."""
        return self._stepping.steps(entity)

    @property
    @internal
    def corrected(self) -> EventSignal:
        return self._corrected
