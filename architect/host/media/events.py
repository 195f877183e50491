"""The events that a window emits. Any host can emit them, because they don't need pygame.

Keys are named by their place on a US keyboard, in lower case: 'w', '1', 'space', 'left', 'left shift', 'escape', 'f1'.
The UI prevents the events that it has used, and input bindings ignore a prevented press.
"""

from ...event.event import Event

Pixel = tuple[float, float]
"""A point in pixels, from the window's top left corner."""


class KeyDown(Event):
    """A key was pressed. `key` names its place on a US keyboard, whatever the layout. A held key doesn't repeat."""

    key: str


class KeyUp(Event):
    """A key was released."""

    key: str


class TextTyped(Event):
    """The player typed some text, in their own keyboard layout."""

    text: str


class MouseDown(Event):
    """A mouse button was pressed. `position` is in pixels from the window's top left corner."""

    button: str
    """'left', 'middle', 'right', 'x1' or 'x2'."""
    position: Pixel = (0, 0)


class MouseUp(Event):
    """A mouse button was released."""

    button: str
    position: Pixel = (0, 0)


class MouseMoved(Event):
    """The mouse moved by `delta` pixels, to `position`."""

    position: Pixel
    delta: Pixel = (0, 0)


class MouseWheel(Event):
    """The mouse wheel was turned. `y` is positive for scrolling up."""

    x: float = 0.0
    y: float = 0.0


class GamepadDown(Event):
    """A button was pressed on the gamepad with the number `pad`."""

    button: str
    """As on an Xbox pad: 'a', 'b', 'x', 'y', 'back', 'start', 'left_shoulder', 'left_stick', 'dpad_up' and so on."""
    pad: int = 0


class GamepadUp(Event):
    """A gamepad's button was released."""

    button: str
    pad: int = 0


class GamepadAxis(Event):
    """A gamepad's stick or trigger moved."""

    axis: str
    """'left_x', 'left_y', 'right_x' or 'right_y': -1 to 1, y down. 'left_trigger' or 'right_trigger': 0 to 1."""
    value: float
    pad: int = 0


class GamepadConnected(Event):
    """A gamepad was plugged in. Its number, `pad`, is the lowest one that was free."""

    pad: int
    name: str = ''


class GamepadDisconnected(Event):
    """A gamepad was unplugged."""

    pad: int


class TouchDown(Event):
    """A finger touched the screen. `position` is in pixels from the window's top left corner."""

    finger: int
    position: Pixel


class TouchMoved(Event):
    """A finger moved by `delta` pixels, to `position`."""

    finger: int
    position: Pixel
    delta: Pixel = (0, 0)


class TouchUp(Event):
    """A finger left the screen."""

    finger: int
    position: Pixel


class WindowResized(Event):
    """The window has a new size, in pixels."""

    width: int
    height: int


class FocusGained(Event):
    """The window got the keyboard focus."""


class FocusLost(Event):
    """The window lost the keyboard focus."""


class Quit(Event):
    """The player has closed the window. Unless a listener prevents it, the manager stops."""
