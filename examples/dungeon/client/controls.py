"""Turns the input actions in keys.yaml into calls to the server."""

from architect import ClientSubsystem, Entity, Sched, SubsystemClient
from architect.host import Audio
from architect.plugins.animation import AnimationSystem
from architect.plugins.combat import Combat, Recovering
from architect.plugins.input import Input, InputAction
from architect.plugins.inventory import Items, ItemStack
from architect.plugins.loot import Drop
from architect.plugins.movement import Transform
from architect.ui import Screens, Sink

from ..shared import REACH, Claim, Kind
from .me import Me
from .overlay import Overlay

STRIKE_LAYER = 1


@SubsystemClient
class Controls(ClientSubsystem):
    def __init__(
        self,
        me: Me,
        keys: Input,
        screens: Screens,
        animation: AnimationSystem,
        audio: Audio,
        overlay: Overlay,
        items: Items,
    ) -> None:
        self.me, self.keys, self.screens, self.animation = me, keys, screens, animation
        self.audio, self.overlay, self.items = audio, overlay, items
        self.heading = 0.0, 0.0
        self.underfoot: list[Entity] = []

    @Sink
    def yield_to_menus(self) -> None:
        (self.keys.disable if self.screens.is_modal else self.keys.enable)('playing')

    @Sched.Tick('BeforeUpdate')
    def walk(self) -> None:
        push = self.keys.value('walk')
        heading = round(push.x, 1), round(push.y, 1)  # rounded, to ignore stick jitter
        if heading != self.heading and self.me.is_alive:
            self.me.ask('Walk.steer', *heading)
        self.heading = heading

    @InputAction('attack')
    def attack(self) -> None:
        """Attacks while the key is held. The swing starts at once, without waiting for the server."""
        hero, combat = self.me.hero, self.me.my(Combat)
        if hero and combat and not self.me.my(Recovering) and not self.animation.playing(hero, STRIKE_LAYER):
            self.animation.play(hero, 'strike')
            self.audio.play('swing', volume=0.4)
            if monster := self.me.nearest(combat.attack_range, Kind.SLIME, Kind.DRAGON):
                self.me.ask('Fight.attack', monster)

    @InputAction('nova')
    def nova(self) -> None:
        self.me.ask('Fight.nova')

    @InputAction('drink')
    def drink(self) -> None:
        self.me.ask('Fight.drink', then=lambda healed: self.celebrate(f'+{healed:.0f}', 'palegreen', 'drink'))

    @Sched.Render()
    def loot(self) -> None:
        """Asks once for each drop that the hero steps on, so a full bag is refused only once."""
        if self.me.hero and self.me.is_alive:
            near = self.world.space(Transform).within(self.me.hero, REACH - 5, having=[Drop])
            before, self.underfoot = self.underfoot, list(filter(self.may_take, near))
            for drop in self.underfoot:
                if drop not in before:
                    self.me.ask('Fight.pick_up', drop, then=self.found)

    def may_take(self, drop: Entity) -> bool:
        claim = self.world.try_get(drop, Claim)
        return claim is None or claim.hero == self.me.hero

    def found(self, stack: ItemStack) -> None:
        self.celebrate(f'+{stack.quantity} {self.items[stack.item_id].name}', 'gold', 'coin')

    def celebrate(self, text: str, color: str, sound: str) -> None:
        if at := self.me.my(Transform):
            self.overlay.pop(text, color, at.point)
        self.audio.play(sound)
