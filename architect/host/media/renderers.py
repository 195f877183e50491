"""The registry of renderers: the functions that draw the world, in the order of their layers. It needs no pygame."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from numbers import Real
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from ...base.errors import UsageError
from ...base.method import require_callback
from ...base.runner import Runner
from ...base.scope import Callback, Handle
from ...base.source import label
from .display import Camera
from .events import Pixel

if TYPE_CHECKING:
    from pygame import Surface


@dataclass(slots=True)
class Canvas:
    """What a renderer draws on, and how the world maps onto it. It is valid only during the call."""

    surface: Surface
    camera: Camera
    dt: float
    """The real seconds since the last frame."""
    layer: float = 0
    """The layer that is being drawn."""

    @property
    def origin(self) -> Pixel:
        """The pixel of the world's (0, 0). Any point is drawn at `origin + point * camera.zoom`."""
        return self.camera.to_screen((0, 0))

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of the part of the world that is on screen."""
        (width, height), (x, y), zoom = self.surface.get_size(), self.origin, self.camera.zoom
        return -x / zoom, -y / zoom, (width - x) / zoom, (height - y) / zoom


Draw = Callable[[Canvas], object]
Layers = Callable[[Canvas], Iterable[float]]


@dataclass(eq=False)
class _Renderer:
    draw: Callback
    layers: Callback | tuple[float]
    overlay: bool
    is_builtin: bool


class Renderers:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._renderers: list[_Renderer] = []

    def add(self, draw: Draw, layer: float | Layers, overlay: bool) -> Handle:
        """Adds a game's renderer, which ends with its owner."""
        require_callback(draw, 'A renderer')
        layers: Callback | tuple[float]
        if callable(layer):
            layers = Callback(lambda canvas: _checked_layers(layer(canvas)), lambda: None, label(layer))
        else:
            layers = (_checked_layer(layer),)
        return self._runner.adopt(self._insert(draw, label(draw), layers, overlay, is_builtin=False), draw)

    def add_builtin(self, draw: Draw, name: str, layers: Layers, *, overlay: bool) -> Handle:
        """Adds one of the window's own renderers. On each layer, these are drawn last.

        Of several layers in a row it is called only for the last, and draws them all, because a game may give each
        entity a layer of its own.
        """
        return self._insert(draw, name, Callback(layers, lambda: None, name), overlay, is_builtin=True)

    def draw(self, canvas: Canvas, *, overlay: bool) -> None:
        """Calls the renderers of the world, or those of the overlay, from the lowest layer up."""
        steps = []
        for renderer in list(self._renderers):
            if renderer.overlay == overlay and renderer.draw.active:
                layers: Any = renderer.layers
                if isinstance(layers, Callback):
                    layers.scope = renderer.draw.scope
                    layers = self._call(renderer, layers, canvas) or ()  # None after an error that was logged
                steps += [(layer, renderer.is_builtin, renderer) for layer in layers]
        for renderer, run in groupby(sorted(steps, key=itemgetter(0, 1)), key=itemgetter(2)):
            in_a_row = [layer for layer, _, _ in run]
            for layer in in_a_row[-1:] if renderer.is_builtin else in_a_row:
                canvas.layer = layer
                self._call(renderer, renderer.draw, canvas)

    def _insert(
        self, draw: Draw, name: str, layers: Callback | tuple[float], overlay: bool, *, is_builtin: bool
    ) -> Callback:
        callback = Callback(draw, lambda: self._renderers.remove(renderer), name)
        renderer: _Renderer = _Renderer(callback, layers, bool(overlay), is_builtin)
        self._renderers.append(renderer)
        return callback

    def _call(self, renderer: _Renderer, callback: Callback, canvas: Canvas) -> Any:
        if not renderer.is_builtin:
            return self._runner.run(callback, canvas)
        try:  # it has the label of the task that is running, so through the runner a profiler would count it twice
            return callback.call(canvas)
        except Exception as error:
            if not self._runner.survives(error, callback.label):
                raise
            return None


def _checked_layer(layer: Any) -> Any:
    if not isinstance(layer, Real) or math.isnan(layer):
        raise UsageError(f"A renderer's layer must be a number, not {layer!r}.")
    return layer


def _checked_layers(layers: object) -> set[float]:
    if not isinstance(layers, Iterable):
        raise UsageError(f"A renderer's layer= function must return a collection of numbers, not {layers!r}.")
    return set(map(_checked_layer, layers))
