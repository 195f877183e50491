"""What is on the screen during play: the HUD and the bag."""

from dataclasses import dataclass
from math import ceil

from architect import Sched
from architect.host import Images
from architect.plugins.attributes import Attributes
from architect.plugins.cooldown import Cooldowns
from architect.plugins.health import Health
from architect.plugins.input import Input, InputAction
from architect.plugins.inventory import GOLD, Inventory, Items
from architect.plugins.status import StatusEffectList
from architect.ui import ObservableList, Screens, Signal, Sink, UiDef, UiSubsystem

from ..shared import EARSHOT, Hero, Kind, Look, Quest
from . import art
from .controls import Controls
from .me import Me

ABOUT = {
    GOLD: 'Mabel takes it',
    'potion': 'Heals, and hastens',
    'sword': 'Makes short work of slimes',
    'shield': 'Softens each blow',
    'dragonbane': "Cuts a dragon's hide",
    'dragon_scale': 'Worth a fortune',
    'legendary_sword': 'There is none better',
}


@dataclass(frozen=True)
class Skill:
    charge: float
    text: str


@UiDef('client/layouts/hud.yaml')
class Hud(UiSubsystem):
    """The layout reads these properties on each frame."""

    def __init__(self, me: Me, quest: Quest, screens: Screens, controls: Input) -> None:
        self.me, self.quest, self.screens, self.controls = me, quest, screens, controls
        self.keys = dict.fromkeys(controls.actions, '')
        self.level = self.exp = self.gold = self.potions = self.hit_points = self.most_hit_points = 0

    @Sched.Render()
    def follow_keys(self) -> None:
        """The prompts name the keys of the keyboard or the gamepad, whichever was used last."""
        for action in self.keys:
            self.keys[action] = ''.join(self.controls.labels(action)[: 4 if action == 'walk' else 1])

    @Sink
    def follow_health(self) -> None:
        if health := self.me.my(Health):
            self.hit_points, self.most_hit_points = ceil(health.current), ceil(health.max)

    @Sink
    def follow_bag(self) -> None:
        self.gold, self.potions = self.me.count(GOLD), self.me.count('potion')

    @Sink
    def follow_level(self) -> None:
        if hero := self.me.my(Hero):
            if 0 < self.level < hero.level:
                self.me.tell(f'Level {hero.level}! You hit harder.', 'level')
            self.level, self.exp = hero.level, hero.exp % 100

    @property
    def notice(self) -> str:
        """A modal screen dims the HUD, so it shows the notices itself."""
        return '' if self.screens.is_modal else self.me.notice

    @property
    def look(self) -> Look | None:
        return self.me.my(Look)

    @property
    def stats(self) -> Attributes | None:
        return self.me.my(Attributes)

    @property
    def effects(self) -> str:
        return ', '.join(f'{each.name.title()} {each.remaining:.1f} s' for each in self.me.my(StatusEffectList) or ())

    @property
    def nova(self) -> Skill | None:
        return self._skill('nova', 'Nova')

    @property
    def potion(self) -> Skill | None:
        return self._skill('potion', f'Potion ({self.potions})') if self.potions else Skill(0, 'No potions')

    @property
    def listener(self) -> Look | None:
        """The NPC that is near enough to talk to, if there is one."""
        npc = None if self.screens.is_modal else self.me.nearest(EARSHOT, Kind.MERCHANT, Kind.DRAGON)
        return self.world.try_get(npc, Look)

    @property
    def goal(self) -> str:
        if self.quest.is_won:
            return 'The dragon is dead.'
        if self.me.count('dragonbane'):
            return 'Slay the dragon in the far east: stun it, strike, and run.'
        return 'Kill slimes to the east, and buy Dragonbane from Mabel.'

    def _skill(self, name: str, text: str) -> Skill | None:
        if (cooldowns := self.me.my(Cooldowns)) is None:
            return None
        cooldown = cooldowns[name]
        return Skill(1 - cooldown.fraction, text if cooldown.is_ready else f'{text}  {ceil(cooldown.remaining)} s')


@dataclass(frozen=True)
class Holding:
    item_id: str
    name: str
    about: str
    count: int
    weight: float


ORDERS = {'name': lambda row: row.name, 'count': lambda row: -row.count, 'weight': lambda row: -row.weight}


@UiDef('client/layouts/bag.yaml', kind='screen')
class Bag(UiSubsystem):
    def __init__(self, me: Me, items: Items, controls: Controls, images: Images) -> None:
        self.me, self.items, self.controls, self.images = me, items, controls, images
        self.order = Signal('name')
        self.holdings: ObservableList[Holding] = ObservableList()
        self.rows = self.holdings.sorted(lambda row: ORDERS[self.order.value](row))
        self.slots = ''

    @Sink
    def follow(self) -> None:
        if bag := self.me.my(Inventory):
            counts = {self.items[stack.item_id]: bag.count(stack.item_id) for stack in bag.stacks}
            rows = [Holding(it.id, it.name, ABOUT.get(it.id, ''), n, it.weight * n) for it, n in counts.items()]
            for row in rows:
                art.add_item(self.images, row.item_id)
            self.holdings.assign(rows, key=lambda row: row.item_id)
            self.slots = f'{len(bag.stacks)} of {bag.capacity} slots'

    @InputAction('bag')
    def show_or_hide(self) -> None:
        self.toggle()

    def sort(self) -> None:
        names = list(ORDERS)
        self.order.value = names[(names.index(self.order.value) + 1) % len(names)]

    def use(self, item: Holding) -> None:
        if item.item_id == 'potion':
            self.controls.drink()
