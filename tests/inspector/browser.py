"""A game for the inspector to look at, and what a user does on its page."""

from headless import MARKUP, expect, until

GAME = {
    'conf.py': f"""
        MOD_NAME = {MARKUP!r}
        MOD_MODULES = ['rules']
        TEMPLATES = ['things.yaml']
        HOT_RELOADABLE = ['GRAVITY']
        GRAVITY = 9.5
    """,
    'things.yaml': 'rat: {components: {Name: {name: Rat}, Health: {current: 3}}}',
    '__init__.py': '',
    'rules.py': """
        import enum
        from typing import Any

        from architect import *
        from architect.host import Color
        from architect.math import vec2

        Mood = enum.Enum('Mood', 'CALM ANGRY')

        @Component
        class Name:
            name: str

        @Component
        class Position:
            x: float = 0.0
            y: float = 0.0

        @Component
        class Health:
            current: int = field(default=10, validator=lambda current: current >= 0)

        @Component
        class Age:
            ticks: int = 0

        @Component(singleton=True)
        class Score:
            points: int = 0

        @Component
        class Odd:
            on: bool = False
            huge: int = 2**70
            ratio: float = float('nan')
            note: str = 'two\\nlines'
            maybe: int | None = 4
            mood: Mood = Mood.CALM
            aim: vec2 = vec2(1, 2)
            tint: Color = 'red'
            friend: Entity | None = None
            table: dict[int, bytes] = field(default_factory=lambda: {1: b'a'})
            many: list[int] = field(default_factory=lambda: [0] * 5000)
            thing: Any = field(default_factory=object)

        class Said(Event):
            words: str

        class Pinged(Event):
            pass

        @Subsystem
        class Rules:
            def __init__(self, manager: SubsystemManager, world: World) -> None:
                self.manager, self.world = manager, world

            def on_ready(self) -> None:
                self.world.singleton(Score)
                hero = self.world.spawn(Name('Hero'), Position(0, 0), Health(), Age())
                self.world.spawn(Name('Ghost'), Position(100, 0), Odd(friend=hero))
                sword = self.world.spawn(Name('Sword'), ChildOf(hero))
                self.world.spawn(Name('Gem'), ChildOf(sword))

            @Sched.Tick()
            @Query('<Age>')
            def grow(self, age: Age) -> None:
                age.ticks += 1

            @Command()
            def show(self, entity: Entity) -> str:
                return f'{self.world.components_of(entity)} {self.manager.conf["GRAVITY"]}'

            @Command()
            def crowd(self, count: int) -> None:
                for number in range(count):
                    self.world.spawn(Position(number % 400, number // 400))

            @Command()
            def say(self, words: str) -> str:
                self.manager.events.emit(Said(words))
                self.manager.events.emit(Pinged())
                return words

            @Command()
            def fail(self, words: str) -> None:
                def explode():
                    raise ValueError(words)

                self.manager.get(TickScheduler).run_timeout(explode, ticks=2)

            @Command()
            def end(self) -> None:
                self.manager.stop()
    """,
}


# What a user does on the page


def control(page, label):
    return page.get_by_label(label, exact=True)


def button(page, name):
    return page.get_by_role('button', name=name, exact=True)


def pane(page, name):
    return page.get_by_role('region', name=name, exact=True)


def open_tab(page, name):
    page.get_by_role('tab', name=name).click()


def choose(page, label):
    page.get_by_role('treeitem').filter(has_text=label).click()


def enter(page, label, text):
    control(page, label).fill(text)
    control(page, label).press('Enter')


def run(page, line):
    open_tab(page, 'Commands')
    enter(page, 'Command', line)


def tick(page):
    return int(control(page, 'Tick').inner_text().replace(',', '') or 0)


def let_ticks_pass(page, ticks=8):
    end = tick(page) + ticks
    until(lambda: tick(page) >= end)


def pause(page):
    button(page, 'Pause').click()
    expect(button(page, 'Resume')).to_be_visible()
    return tick(page)
