"""What the world remembers of templates and scenes. They lie here so that saves can know them."""

from .declare import Component
from .fields import field


@Component
class FromTemplate:
    """The template that an entity was made from, and that template's `type` label."""

    name: str
    type: str = ''


@Component
class InScene:
    """The entity is despawned when this scene is unloaded."""

    name: str


@Component(name='architect.LoadedScenes', singleton=True)
class LoadedScenes:
    """A scene stays loaded when its last entity has died, so `InScene` alone can't tell."""

    names: list[str] = field(default_factory=list)
