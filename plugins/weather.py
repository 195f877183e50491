"""Each dawn brings sun, rain or a storm. A storm leaves rain behind at dusk."""

from dataclasses import dataclass
from random import Random

from architect import Component, EventListener, Plugin, PluginBase, Query, Subsystem

from .daynight import Dawn, Dusk


@Plugin('weather', version='1.0.0', deps={'daynight': '>=1.0'})
class Weather(PluginBase):
    @dataclass
    class Settings:
        rain_chance: float = 0.3
        storm_chance: float = 0.1

        def __post_init__(self) -> None:
            if min(self.rain_chance, self.storm_chance) < 0 or self.rain_chance + self.storm_chance > 1:
                raise ValueError('rain_chance and storm_chance must be 0 or more, and add up to 1 at most.')


@Component(singleton=True)
class Sky:
    weather: str = 'sun'


@Subsystem
class Clouds:
    def __init__(self, settings: Weather.Settings, random: Random) -> None:
        self.settings = settings
        self.random = random

    @EventListener(Dawn)
    @Query('<Sky>')
    def gather(self, sky: Sky) -> None:
        roll = self.random.random()
        if roll < self.settings.storm_chance:
            sky.weather = 'storm'
        elif roll < self.settings.storm_chance + self.settings.rain_chance:
            sky.weather = 'rain'
        else:
            sky.weather = 'sun'

    @EventListener(Dusk)
    @Query('<Sky>')
    def ease(self, sky: Sky) -> None:
        if sky.weather == 'storm':
            sky.weather = 'rain'
