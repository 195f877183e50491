"""The workloads that xecs can do: it has no way to destroy an entity, or to add or remove a component."""

import numpy as np
import xecs as xx

from .harness import Side
from .movers import DT

STEP = xx.Duration.from_millis(50)


class Position(xx.Component):
    x: xx.Float
    y: xx.Float


class Velocity(xx.Component):
    x: xx.Float
    y: xx.Float


class Health(xx.Component):
    hp: xx.Float
    regen: xx.Float


class Age(xx.Component):
    seconds: xx.Float


TAGS = [type(f'Tag{i}', (xx.Component,), {'__annotations__': {'unused': xx.Bool}}) for i in range(26)]


def _app(size: int, classes: list[type], *systems: object) -> xx.SimulationApp:
    app = xx.SimulationApp()
    for cls in classes:
        app.add_pool(cls.create_pool(size))
    for system in systems:
        app.add_system(system)
    return app


def _spawn(commands: xx.Commands, world: xx.World, xs: np.ndarray, *others: type) -> list:
    classes = (Position, Velocity, *others)
    views = [world.get_view(cls, rows) for cls, rows in zip(classes, commands.spawn(classes, len(xs)), strict=True)]
    views[0].x.fill(xs)
    views[1].x.fill(1.0)
    views[1].y.fill(2.0)
    return views


def _total(app: xx.SimulationApp, cls: type, *fields: str) -> float:
    return sum(float(getattr(app.world.get_view(cls), name).numpy().sum()) for name in fields)


def create(size: int) -> Side:
    xs, apps = np.arange(size, dtype=float), []

    def fill(commands: xx.Commands, world: xx.World) -> None:
        _spawn(commands, world, xs)

    def step() -> None:
        apps[:] = [_app(size, [Position, Velocity])]
        apps[0].add_startup_system(fill)
        apps[0].update(STEP)

    return Side(step, lambda: _total(apps[0], Position, 'x'), prepare=apps.clear)


def _move(query: xx.Query[tuple[Position, Velocity]]) -> None:
    p, v = query.result()
    p.x += v.x * DT
    p.y += v.y * DT


def fragmented(size: int) -> Side:
    def fill(commands: xx.Commands, world: xx.World) -> None:
        for kind, tag in enumerate(TAGS):
            _spawn(commands, world, np.arange(kind, size, len(TAGS), dtype=float), tag)

    app = _app(size, [Position, Velocity, *TAGS], _move)
    app.add_startup_system(fill)
    return Side(lambda: app.update(STEP), lambda: _total(app, Position, 'x', 'y'))


def _fall(query: xx.Query[Velocity]) -> None:
    query.result().y -= 9.8 * DT


def _drag(query: xx.Query[Velocity]) -> None:
    query.result().x *= 0.99


def _bounce(query: xx.Query[tuple[Position, Velocity]]) -> None:
    p, v = query.result()
    v.y[p.y < 0].fill(2.0)


def _burn(query: xx.Query[tuple[Position, Health]]) -> None:
    p, health = query.result()
    burning = health.hp[p.x < 500]
    burning -= 20 * DT


def _heal(query: xx.Query[Health]) -> None:
    health = query.result()
    health.hp += health.regen * DT
    health.hp[health.hp > 100].fill(100.0)


def _age(query: xx.Query[Age]) -> None:
    query.result().seconds += DT


def seven_systems(size: int) -> Side:
    def fill(commands: xx.Commands, world: xx.World) -> None:
        for kind, others in enumerate(([], [Health], [Age], [Health, Age])):
            views = _spawn(commands, world, np.arange(kind, size, 4, dtype=float), *others)
            if Health in others:
                views[2].hp.fill(50.0)
                views[2].regen.fill(5.0)

    app = _app(size, [Position, Velocity, Health, Age], _move, _fall, _drag, _bounce, _burn, _heal, _age)
    app.add_startup_system(fill)
    return Side(
        lambda: app.update(STEP),
        lambda: _total(app, Position, 'x', 'y') + _total(app, Health, 'hp') + _total(app, Age, 'seconds'),
    )
