"""What a window tells its manager. Any host can emit these; none of them needs pygame.

Keys are named by their place on a US keyboard, in lower case: 'w', '1', 'space', 'left', 'left shift', 'escape', 'f1'.
The UI prevents the events that it has used, and input bindings pass over a prevented press.
"""

from ..event.event import Event

Pixel = tuple[float, float]
"""From the window's top left."""


class KeyDown(Event):
    key: str


class KeyUp(Event):
    key: str


class TextTyped(Event):
    """What the keys mean in the player's own layout."""

    text: str


class MouseDown(Event):
    button: str
    """'left', 'middle', 'right', 'x1' or 'x2'."""
    position: Pixel = (0, 0)


class MouseUp(Event):
    button: str
    position: Pixel = (0, 0)


class MouseMoved(Event):
    position: Pixel
    delta: Pixel = (0, 0)


class MouseWheel(Event):
    x: float = 0.0
    y: float = 0.0


class GamepadDown(Event):
    button: str
    """As on an Xbox pad: 'a', 'b', 'x', 'y', 'back', 'start', 'left_shoulder', 'left_stick', 'dpad_up' and so on."""
    pad: int = 0


class GamepadUp(Event):
    button: str
    pad: int = 0


class GamepadAxis(Event):
    axis: str
    """'left_x', 'left_y', 'right_x' or 'right_y': -1 to 1, y down. 'left_trigger' or 'right_trigger': 0 to 1."""
    value: float
    pad: int = 0


class GamepadConnected(Event):
    pad: int
    name: str = ''


class GamepadDisconnected(Event):
    pad: int


class TouchDown(Event):
    finger: int
    position: Pixel


class TouchMoved(Event):
    finger: int
    position: Pixel
    delta: Pixel = (0, 0)


class TouchUp(Event):
    finger: int
    position: Pixel


class WindowResized(Event):
    width: int
    height: int


class FocusGained(Event):
    pass


class FocusLost(Event):
    pass


class Quit(Event):
    """The player has closed the window. Unless a listener prevents it, the manager stops."""
