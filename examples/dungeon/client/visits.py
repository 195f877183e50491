"""Talking and trading."""

from dataclasses import dataclass

from architect import Entity, EventListener
from architect.host import KeyDown
from architect.plugins.dialogue import Line
from architect.plugins.input import InputAction
from architect.plugins.inventory import GOLD
from architect.plugins.shop import Offer, Shop
from architect.ui import ObservableList, Signal, Sink, UiDef, UiSubsystem

from ..shared import EARSHOT, Kind, Look
from .hud import ABOUT
from .me import Me


@dataclass(frozen=True)
class Ware:
    number: int
    offer: Offer
    about: str
    owned: int
    price_color: str

    @property
    def is_in_stock(self) -> bool:
        return self.offer.stock != 0


@UiDef('client/layouts/shop.yaml', kind='modal')
class Trade(UiSubsystem):
    def __init__(self, me: Me) -> None:
        self.me, self.gold = me, 0
        self.merchant: Entity | None = None
        self.offers: Signal[list[Offer]] = Signal([])
        self.wares: ObservableList[Ware] = ObservableList()

    def visit(self, merchant: Entity | None) -> None:
        self.merchant = merchant
        self.open()
        self.ask_for_offers()

    def ask_for_offers(self) -> None:
        self.me.ask('Visit.offers', self.merchant, then=lambda offers: setattr(self.offers, 'value', offers))

    @Sink
    def follow(self) -> None:
        self.gold = self.me.count(GOLD)
        wares = [
            Ware(number, it, ABOUT[it.item_id], self.me.count(it.item_id), 'gold' if it.price <= self.gold else 'red')
            for number, it in enumerate(self.offers.value, 1)
        ]
        self.wares.assign(wares, key=lambda ware: ware.number)

    def buy(self, item: Ware) -> None:
        self.deal('Visit.buy', item.offer, 'Bought')

    def sell(self, item: Ware) -> None:
        self.deal('Visit.sell', item.offer, 'Sold')

    def deal(self, method: str, offer: Offer, verb: str) -> None:
        self.me.ask(
            method,
            self.merchant,
            offer.item_id,
            then=lambda gold: self.me.tell(f'{verb} {offer.name} for {gold} gold.', 'coin'),
        )
        self.ask_for_offers()

    @EventListener()
    def buy_by_number(self, event: KeyDown) -> None:
        for ware in self.wares:
            if self.is_open and event.key == str(ware.number):
                self.buy(ware)


@dataclass(frozen=True)
class Reply:
    number: int
    text: str
    choice_id: int


@UiDef('client/layouts/talk.yaml', kind='modal')
class Talk(UiSubsystem):
    def __init__(self, me: Me, trade: Trade) -> None:
        self.me, self.trade, self.text = me, trade, ''
        self.npc: Entity | None = None
        self.replies: ObservableList[Reply] = ObservableList()

    @property
    def look(self) -> Look | None:
        return self.world.try_get(self.npc, Look)

    @property
    def has_shop(self) -> bool:
        return self.world.try_get(self.npc, Shop) is not None

    @InputAction('talk')
    def greet(self) -> None:
        if npc := self.me.nearest(EARSHOT, Kind.MERCHANT, Kind.DRAGON):
            self.npc = npc
            self.me.ask('Visit.talk', npc, then=self.show)

    def show(self, line: Line | None) -> None:
        if line is None:
            self.close()
            return
        self.text = line.text
        self.replies.assign(Reply(number, choice.text, choice.id) for number, choice in enumerate(line.choices, 1))
        self.open()

    def reply(self, item: Reply) -> None:
        self.me.ask('Visit.choose', self.npc, item.choice_id, then=self.show)

    @EventListener()
    def reply_by_number(self, event: KeyDown) -> None:
        for reply in self.replies:
            if self.is_open and event.key == str(reply.number):
                self.reply(reply)

    def shop(self) -> None:
        if self.has_shop:
            self.close()
            self.trade.visit(self.npc)
