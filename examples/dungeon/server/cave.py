"""The place: what lives in it, who sees what, and whose the spoils are."""

from architect import Entity, EventListener, Query, Sched, ServerSubsystem, SubsystemServer
from architect.level import Scenes
from architect.plugins.health import DeathEvent
from architect.plugins.loot import Drop
from architect.plugins.movement import Transform
from architect.remote import Replication

from ..shared import SIGHT, Claim, Hero, Kind, Look, Quest

CLAIM_SECONDS = 5.0


@SubsystemServer
class Cave(ServerSubsystem):
    def __init__(self, scenes: Scenes, replication: Replication, quest: Quest) -> None:
        self.scenes, self.quest = scenes, quest
        replication.show_within(SIGHT, Transform)

    def on_ready(self) -> None:
        self.scenes.load('cave')
        self.scenes.load('slimes')

    @Sched.Fixed(10)
    def breed_slimes(self) -> None:
        """More come until the dragon is dead, so there is always gold to be earned."""
        if not self.quest.is_won and not self.scenes.entities('slimes'):
            self.scenes.unload('slimes')
            self.scenes.load('slimes')

    @EventListener(DeathEvent)
    @Query('<Look>', on='entity')
    def end_quest(self, look: Look) -> None:
        self.quest.is_won |= look.kind == Kind.DRAGON

    @EventListener(DeathEvent)  # a plugin's listeners come first, so the loot has fallen
    @Query('<Transform,!Hero>', on='entity')
    def claim_spoils(self, at: Transform, event: DeathEvent) -> None:
        if event.killer and self.world.has(event.killer, Hero):
            for drop in self.world.space(Transform).within(at.point, 0, having=[Drop], without=[Claim]):
                self.world.add(drop, Claim(event.killer, self.time.elapsed + CLAIM_SECONDS))

    @Sched.Tick()
    @Query('<Claim>')
    def lapse(self, entity: Entity, claim: Claim) -> None:
        if self.time.elapsed >= claim.until:
            self.world.remove(entity, Claim)
