from architect import Component


@Component(packed=True)
class Position:
    x: float = 0.0
    y: float = 0.0


@Component(packed=True)
class Velocity:
    x: float = 0.0
    y: float = 0.0


@Component(singleton=True)
class Lure:
    x: float = 0.0
    y: float = 0.0
