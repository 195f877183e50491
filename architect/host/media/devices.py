"""Translating pygame's events into Architect's typed events."""

import pygame
from pygame._sdl2 import controller

from ...event.event import Event
from . import events
from .display import Display
from .keys import NAMED_SCANCODES

_MOUSE_BUTTONS = {1: 'left', 2: 'middle', 3: 'right', 6: 'x1', 7: 'x2'}  # 4 and 5 repeat the wheel
_CHARACTERS = range(0x21, 0x1100)  # the alphabets from Latin to Georgian
# These two are in the order of SDL's numbers.
_PAD_AXES = dict(enumerate(['left_x', 'left_y', 'right_x', 'right_y', 'left_trigger', 'right_trigger']))
_PAD_BUTTONS = dict(
    enumerate(
        [
            *('a', 'b', 'x', 'y', 'back', 'guide', 'start', 'left_stick', 'right_stick'),
            *('left_shoulder', 'right_shoulder', 'dpad_up', 'dpad_down', 'dpad_left', 'dpad_right'),
        ]
    )
)


class EventTranslator:
    """Translates events, and keeps `Display` up to date. It opens each gamepad, because SDL reports only open ones."""

    def __init__(self, display: Display) -> None:
        self._display = display
        display.keyboard_layout = _keyboard_layout()
        self._held: set[str] = set()
        self._pads: dict[int, tuple[int, controller.Controller]] = {}  # by SDL's id, which changes on reconnecting
        controller.init()

    def close(self) -> None:
        for _, pad in self._pads.values():
            pad.quit()
        self._display.gamepads.clear()
        controller.quit()
        pygame.joystick.quit()  # so that the next window is told of the gamepads again

    def poll(self) -> list[pygame.event.Event]:
        return pygame.event.get()

    def translate(self, raw: pygame.event.Event) -> Event | None:
        """Returns the typed event, or None if this kind of event has none."""
        return (
            self._keyboard_event(raw) or self._pointer_event(raw) or self._gamepad_event(raw) or self._window_event(raw)
        )

    def _keyboard_event(self, raw: pygame.event.Event) -> Event | None:
        match raw.type:
            case pygame.KEYDOWN:
                key = self._key_name(raw)
                is_repeat = key in self._held and any(pygame.key.get_repeat())  # a text field turns repeats on
                self._held.add(key)
                return None if is_repeat else events.KeyDown(key)
            case pygame.KEYUP:
                self._held.discard(key := self._key_name(raw))
                return events.KeyUp(key)
            case pygame.KEYMAPCHANGED:
                self._display.keyboard_layout = _keyboard_layout()
            case pygame.TEXTINPUT:
                return events.TextTyped(raw.text)
        return None

    def _key_name(self, raw: pygame.event.Event) -> str:
        if scancode := getattr(raw, 'scancode', 0):
            return NAMED_SCANCODES.get(scancode) or f'scancode {scancode}'
        return _name_of(raw.key)  # an event posted by code seldom has one

    def _pointer_event(self, raw: pygame.event.Event) -> Event | None:
        match raw.type:
            case pygame.MOUSEMOTION:
                self._display.mouse = raw.pos
                return events.MouseMoved(raw.pos, getattr(raw, 'rel', (0, 0)))
            case pygame.MOUSEBUTTONDOWN | pygame.MOUSEBUTTONUP if raw.button in _MOUSE_BUTTONS:
                self._display.mouse = raw.pos
                kind = events.MouseDown if raw.type == pygame.MOUSEBUTTONDOWN else events.MouseUp
                return kind(_MOUSE_BUTTONS[raw.button], raw.pos)
            case pygame.MOUSEWHEEL:
                return events.MouseWheel(getattr(raw, 'precise_x', raw.x), getattr(raw, 'precise_y', raw.y))
            case pygame.FINGERDOWN:
                return events.TouchDown(raw.finger_id, self._in_pixels(raw.x, raw.y))
            case pygame.FINGERMOTION:
                return events.TouchMoved(raw.finger_id, self._in_pixels(raw.x, raw.y), self._in_pixels(raw.dx, raw.dy))
            case pygame.FINGERUP:
                return events.TouchUp(raw.finger_id, self._in_pixels(raw.x, raw.y))
        return None

    def _in_pixels(self, x: float, y: float) -> events.Pixel:
        return x * self._display.size[0], y * self._display.size[1]

    def _gamepad_event(self, raw: pygame.event.Event) -> Event | None:
        match raw.type:
            case pygame.CONTROLLERDEVICEADDED:
                return self._plug_in(raw.device_index)
            case pygame.CONTROLLERDEVICEREMOVED if raw.instance_id in self._pads:
                number, pad = self._pads.pop(raw.instance_id)
                pad.quit()
                del self._display.gamepads[number]
                return events.GamepadDisconnected(number)
            case pygame.CONTROLLERBUTTONDOWN | pygame.CONTROLLERBUTTONUP:
                kind = events.GamepadDown if raw.type == pygame.CONTROLLERBUTTONDOWN else events.GamepadUp
                return kind(_PAD_BUTTONS.get(raw.button, f'button_{raw.button}'), self._pad_number(raw))
            case pygame.CONTROLLERAXISMOTION:
                return events.GamepadAxis(_PAD_AXES[raw.axis], max(raw.value / 32767, -1.0), self._pad_number(raw))
        return None

    def _pad_number(self, raw: pygame.event.Event) -> int:
        """An event that code has posted comes from no real gamepad, so its id is used as the number."""
        number: int = self._pads[raw.instance_id][0] if raw.instance_id in self._pads else raw.instance_id
        return number

    def _plug_in(self, index: int) -> Event | None:
        try:
            pad = controller.Controller(index)
            instance = pad.as_joystick().get_instance_id()
        except (pygame.error, ValueError, RuntimeError):  # it has already been unplugged
            return None
        if instance in self._pads:
            return None
        # Take the lowest free number, so that a player who reconnects keeps the same one.
        number = min(set(range(len(self._pads) + 1)) - self._display.gamepads.keys())
        self._pads[instance] = number, pad
        self._display.gamepads[number] = pad.name
        return events.GamepadConnected(number, pad.name)

    def _window_event(self, raw: pygame.event.Event) -> Event | None:
        match raw.type:
            case pygame.WINDOWSIZECHANGED if (raw.x, raw.y) != self._display.size:
                self._display.size = raw.x, raw.y
                return events.WindowResized(raw.x, raw.y)
            case pygame.WINDOWFOCUSGAINED | pygame.WINDOWFOCUSLOST:
                self._display.focused = raw.type == pygame.WINDOWFOCUSGAINED
                return events.FocusGained() if self._display.focused else events.FocusLost()
            case pygame.QUIT:
                return events.Quit()
        return None


def _name_of(key: int) -> str:
    """Returns pygame's name for a key, unless that is misleading: its 'enter' and '[1]' are on the keypad."""
    name = pygame.key.name(key).lower()
    if len(name) == 3 and name[0] == '[':
        return f'keypad {name[1]}'
    return {'enter': 'keypad enter', 'equals': 'keypad =', 'break': 'pause', 'numlock': 'num lock'}.get(name, name)


def _keyboard_layout() -> dict[str, str]:
    """Returns the character on each key that has another one on a US keyboard."""
    # pygame can't tell a scancode's character. But this tuple, when indexed by a character, looks up its scancode.
    scancodes = pygame.key.ScancodeWrapper(range(512))  # type: ignore[arg-type]
    found = {scancodes[code]: chr(code) for code in _CHARACTERS}
    names = {
        NAMED_SCANCODES.get(scancode, f'scancode {scancode}'): each for scancode, each in found.items() if scancode
    }
    return {name: each for name, each in names.items() if each != name and each.isprintable()}
