"""Days and nights of equal length, with an event at each turn."""

import math
from dataclasses import dataclass

from architect import Component, Event, Events, Phase, Plugin, PluginBase, Query, Sched, Subsystem, Time


@Plugin('daynight', version='1.0.0')
class DayNight(PluginBase):
    @dataclass
    class Settings:
        day_seconds: float = 60.0
        """From one dawn to the next."""

        def __post_init__(self) -> None:
            if not self.day_seconds > 0:
                raise ValueError(f'day_seconds must be above 0, not {self.day_seconds}.')


@Component(singleton=True)
class Calendar:
    day: int = 0
    is_light: bool = False


class Dawn(Event):
    day: int


class Dusk(Event):
    day: int


@Subsystem
class Sun:
    def __init__(self, settings: DayNight.Settings, time: Time, events: Events) -> None:
        self.settings = settings
        self.time = time
        self.events = events

    @Sched.Tick(Phase.BeforeUpdate)
    @Query('<Calendar>')
    def turn(self, calendar: Calendar) -> None:
        halves_begun = math.ceil(2 * self.time.elapsed / self.settings.day_seconds)
        while 2 * calendar.day - calendar.is_light < halves_begun:
            calendar.is_light = not calendar.is_light
            if calendar.is_light:
                calendar.day += 1
                self.events.emit(Dawn(calendar.day))
            else:
                self.events.emit(Dusk(calendar.day))
