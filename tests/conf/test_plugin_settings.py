from __future__ import annotations

from dataclasses import dataclass, field, make_dataclass
from pathlib import Path
from typing import Literal

import pytest

from architect import DeclarationError, Plugin, PluginBase, PluginError, Subsystem, SubsystemManager


@dataclass
class Wind:
    speed: float = 1.0


@Plugin('weather')
class Weather(PluginBase):
    @dataclass
    class Settings:
        storm_chance: float = 0.5
        climate: Literal['wet', 'dry'] = 'wet'
        wind: Wind | None = None
        zones: dict[str, list[Wind]] = field(default_factory=dict)
        log: Path = Path('weather.log')

        def __post_init__(self):
            if self.storm_chance > 1:
                raise ValueError('storm_chance is at most 1')

    def on_create(self):
        self.seen = self.settings


@Plugin('bare')
class Bare(PluginBase): ...


def boot(*sources, **settings):
    return SubsystemManager(Weather, Bare, *sources, conf={'PLUGIN_SETTINGS': settings}).start()


def test_settings_are_the_users_values_over_the_defaults_from_the_first_hook():
    given = {'storm_chance': 1, 'wind': {'speed': 3}, 'log': 'rain.log'}
    assert boot(weather=given).get(Weather).seen == Weather.Settings(1.0, wind=Wind(3.0), log=Path('rain.log'))
    assert boot().get(Weather).seen == Weather.Settings()


def test_a_subsystem_takes_the_settings_by_type():
    @Subsystem
    class Storms:
        def __init__(self, settings: Weather.Settings):
            self.chance = settings.storm_chance

    assert boot(Storms, weather={'storm_chance': 0.1}).get(Storms).chance == 0.1


@pytest.mark.parametrize(
    ('settings', 'message'),
    [
        ({'wether': {}}, "Did you mean 'weather'"),
        ({'bare': {'x': 1}}, 'which takes none'),
        ({'weather': {'storm_chanse': 1}}, "Did you mean 'storm_chance'"),
        ({'weather': {'storm_chance': '0.1'}}, "storm_chance: expected a number, not '0.1'"),
        ({'weather': {'storm_chance': True}}, 'storm_chance: expected a number, not True'),
        ({'weather': {'storm_chance': 2}}, 'storm_chance is at most 1'),
        ({'weather': {'climate': 'damp'}}, "climate: expected one of 'wet', 'dry', not 'damp'"),
        ({'weather': {'log': 3}}, 'log: expected a Path, not 3'),
        ({'weather': {'wind': {'sped': 3}}}, "wind.sped: .*Did you mean 'speed'"),
        ({'weather': {'zones': {'north': [{'sped': 3}]}}}, r"zones.north\[0\].sped: .*Did you mean 'speed'"),
    ],
)
def test_a_bad_setting_is_refused(settings, message):
    with pytest.raises(PluginError, match=f'(?s)PLUGIN_SETTINGS.*{message}'):
        boot(**settings)


@pytest.mark.parametrize(
    ('hint', 'message'), [('int', "needs a value for 'key'"), ('Undefined', "key: .*can't be read")]
)
def test_a_setting_that_is_required_or_has_an_unknown_type_is_named(hint, message):
    @Plugin('vault')
    class Vault(PluginBase):
        Settings = make_dataclass('Settings', [('key', hint)])

    with pytest.raises(PluginError, match=message):
        boot(Vault, vault={})


def test_a_settings_class_must_be_a_dataclass():
    with pytest.raises(DeclarationError, match='Add @dataclass'):

        @Plugin('vault')
        class Vault(PluginBase):
            class Settings: ...
