"""The joints' components. What they leave as None is measured in their first tick, and written back to them."""

from ... import Component, Entity, UsageError, checked_amount, field, relation
from ..movement import Point


@Component
class Joint:
    """The base class of the components that tie a rigid body to another, or to the world.

    Give one to the body itself. For more than one, spawn each as an entity of its own, and name the `body`.
    """

    other: Entity | None = relation(default=None)
    """None ties the body to the world."""
    anchor: Point = field(default=(0.0, 0.0), kw_only=True)
    """Where it holds the body, measured from the body's centre and turning with it."""
    other_anchor: Point | None = field(default=None, kw_only=True)
    """The same for the other body. For the world, it is a point in the world."""
    body: Entity | None = relation(on_despawn='despawn', default=None)
    """By default, the entity that holds this component."""
    collide: bool = field(default=False, kw_only=True)
    """Whether the two bodies still collide with each other."""


@Component
class Hinge(Joint):
    """A joint that pins two anchors together, like an axle. `other_anchor` is by default where `anchor` is."""

    limits: tuple[float, float] | None = field(default=None, kw_only=True)
    """The least and the most that the body's heading may differ from the other's."""
    motor_speed: float = field(default=0.0, kw_only=True)
    """In radians per second."""
    motor_torque: float = field(default=0.0, kw_only=True)
    """The motor's strength. At 0 it is off."""

    def __post_init__(self) -> None:
        checked_amount(self.motor_torque, 'Hinge.motor_torque')
        if self.limits and self.limits[0] > self.limits[1]:
            raise UsageError(f"A Hinge's limits are the least angle and then the most, not {self.limits}.")


@Component
class Weld(Joint):
    """A joint that holds the body fast to the other."""

    angle: float | None = field(default=None, kw_only=True)
    """By how much the body's heading differs from the other's."""


@Component
class Slider(Joint):
    """A joint that lets the body slide along a line, and not turn. The line begins at `other_anchor`."""

    angle: float | None = field(default=None, kw_only=True)
    """As for a `Weld`."""
    travel: Point = field(default=(100.0, 0.0), kw_only=True)
    """From the line's start to its end."""

    def __post_init__(self) -> None:
        if not any(self.travel):
            raise UsageError("A Slider's travel can't be (0, 0).\n  Use a Weld.")


def _check_ends(joint: 'Rod | Rope | Spring') -> None:
    checked_amount(joint.length or 0, "A joint's length")
    if joint.other is None and joint.other_anchor is None:
        raise UsageError(f'A {type(joint).__name__} needs another entity, or a point of the world as other_anchor=.')


@Component
class Rod(Joint):
    """A joint that keeps two anchors at one distance. `other_anchor` is by default the other's centre."""

    length: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _check_ends(self)


@Component
class Rope(Joint):
    """A joint like `Rod`, which lets the anchors come closer."""

    length: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _check_ends(self)


@Component
class Spring(Joint):
    """A joint that pulls or pushes two anchors towards its `length`."""

    length: float | None = field(default=None, kw_only=True)
    stiffness: float = field(default=100.0, kw_only=True, validator=lambda value: value >= 0)
    """The force for each unit that it is stretched."""
    damping: float = field(default=1.0, kw_only=True, validator=lambda value: value >= 0)
    """The force for each unit per second at which it stretches."""

    def __post_init__(self) -> None:
        _check_ends(self)
