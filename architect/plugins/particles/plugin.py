"""The plugin and its settings."""

from dataclasses import dataclass

from ... import Plugin, PluginBase, checked_amount


@Plugin('particles', version='1.0.0')
class ParticlesPlugin(PluginBase):
    """Emitters and bursts of particles."""

    @dataclass
    class Settings:
        """The plugin's settings."""

        limit: int = 20_000
        """The most particles that live at once. Beyond it, new ones are left out."""

        def __post_init__(self) -> None:
            checked_amount(self.limit, 'limit')
