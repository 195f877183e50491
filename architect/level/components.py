"""What the world remembers of templates and scenes. It is kept in components so that a save holds it."""

from ..component.declare import Component
from ..component.fields import field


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
