"""The joints as pymunk's constraints. In each, pymunk's body `a` is the joint's `other`."""

from __future__ import annotations

import dataclasses
import math
from typing import Any

import pymunk

from ... import Entity, UsageError, World
from .bodies import BodyMirrors
from .joints import Hinge, Joint, Rod, Rope, Slider, Spring, Weld


class JointMirrors:
    def __init__(self, world: World, space: pymunk.Space, bodies: BodyMirrors) -> None:
        self._joints, self._space, self._bodies = world.query(Joint), space, bodies
        self._made: dict[Entity, tuple[tuple[Any, ...], list[pymunk.Constraint]]] = {}

    def send(self, steps_per_second: float) -> None:
        """Makes the constraints of each joint that is new or edited, or whose bodies were made again."""
        made = self._made
        for entity in [entity for entity in made if entity not in self._joints]:
            self._remove(entity)
        for entity, joint in self._joints:
            a = self._space.static_body if joint.other is None else self._body(joint.other, entity, joint)
            b = self._body(joint.body or entity, entity, joint)
            if entity in made and made[entity][0] != (a, b, joint):
                self._remove(entity)
            # pymunk can't solve a joint that moves neither body.
            if entity not in made and a is not b and pymunk.Body.DYNAMIC in (a.body_type, b.body_type):
                dataclasses.replace(joint)  # which checks its edits, where pymunk would abort the process
                # A spring that swings faster than the steps gains energy with each one.
                if isinstance(joint, Spring) and joint.stiffness > (
                    most := 3 * steps_per_second**2 / (1 / a.mass + 1 / b.mass)
                ):
                    raise UsageError(
                        f'The Spring of entity {entity} has the stiffness {joint.stiffness:g}, and over {most:g} would '
                        'explode.\n  Lower it, use a Rod, or raise the masses or the setting steps_per_second.'
                    )
                parts = _constraints(joint, a, b)
                for part in parts:
                    part.collide_bodies = joint.collide or joint.other is None  # the walls are on the world's body
                self._space.add(*parts)
                made[entity] = (a, b, dataclasses.replace(joint)), parts

    def _body(self, entity: Entity, holder: Entity, joint: Joint) -> pymunk.Body:
        if entity not in self._bodies.by_entity:
            raise UsageError(
                f'The {type(joint).__name__} of entity {holder} ties entity {entity}, which has no RigidBody '
                'or no Collider.\n  Add them, or name the entity that has them with body=.'
            )
        return self._bodies.by_entity[entity].body

    def _remove(self, entity: Entity) -> None:
        self._space.remove(*[part for part in self._made.pop(entity)[1] if part in self._space.constraints])


def _constraints(joint: Joint, a: pymunk.Body, b: pymunk.Body) -> list[pymunk.Constraint]:
    here = b.local_to_world(joint.anchor)
    if joint.other_anchor is None:
        x, y = (0.0, 0.0) if isinstance(joint, Rod | Rope | Spring) else a.world_to_local(here)
        joint.other_anchor = x, y
    ends = a, b, joint.other_anchor, joint.anchor
    if isinstance(joint, Rod | Rope | Spring):
        if joint.length is None:
            joint.length = math.dist(here, a.local_to_world(joint.other_anchor))
        if isinstance(joint, Spring):
            return [pymunk.DampedSpring(*ends, joint.length, joint.stiffness, joint.damping)]
        if isinstance(joint, Rope):
            return [pymunk.SlideJoint(*ends, 0, joint.length)]
        rod = pymunk.PinJoint(*ends)
        rod.distance = joint.length
        return [rod]
    can_turn = min(a.moment, b.moment) < math.inf  # otherwise a rule about the angle divides by zero
    if isinstance(joint, Weld | Slider):
        if joint.angle is None:
            joint.angle = b.angle - a.angle
        held: pymunk.Constraint = pymunk.PivotJoint(*ends)
        if isinstance(joint, Slider):
            held = pymunk.GrooveJoint(
                a, b, joint.other_anchor, pymunk.Vec2d(*joint.other_anchor) + joint.travel, joint.anchor
            )
        return [held, pymunk.GearJoint(a, b, joint.angle, 1)] if can_turn else [held]
    if not isinstance(joint, Hinge):
        raise UsageError('Joint is only a base class.\n  Use Hinge, Weld, Slider, Rod, Rope or Spring.')
    parts: list[pymunk.Constraint] = [pymunk.PivotJoint(*ends)]
    if joint.limits and can_turn:
        parts.append(pymunk.RotaryLimitJoint(a, b, *joint.limits))
    if joint.motor_torque and can_turn:
        parts.append(pymunk.SimpleMotor(a, b, -joint.motor_speed))
        parts[-1].max_force = joint.motor_torque
    return parts
