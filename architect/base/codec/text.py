"""Text whose meaning depends on the type that it is read as."""

import math
import re
from decimal import Decimal

_NUMBER = re.compile(r'[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d{1,3})?')
_THOUSANDS = re.compile(r'[-+]?[1-9]\d{0,2}\.000')  # in much of the world, 5.000 is five thousand
_BASED = re.compile(r'[-+]?0(x[0-9a-fA-F]+|b[01]+|o[0-7]+)')
_NOT_FINITE = {'inf': math.inf, '+inf': math.inf, '-inf': -math.inf, 'nan': math.nan}
_BOOLS = {'true': True, 'yes': True, 'on': True, 'false': False, 'no': False, 'off': False}
_LONGEST_NUMBER = 400


class Text(str):
    """A word as it was typed, without quotes, in a file or a command.

    `on` is text in a text field and True in a bool one. Numbers are decimal, leading zeros or not.
    Each `as_` method gives None where the word isn't of that type.
    """

    __slots__ = ()

    @property
    def is_null(self) -> bool:
        return self in ('', '~', 'null', 'Null', 'NULL')

    def as_bool(self) -> bool | None:
        return _BOOLS.get(self.lower())

    def as_int(self) -> int | None:
        if len(self) > _LONGEST_NUMBER or _THOUSANDS.fullmatch(self):
            return None
        if _BASED.fullmatch(self):
            return int(self, 0)
        exact = Decimal(self) if _NUMBER.fullmatch(self) else None
        return int(exact) if exact is not None and exact == int(exact) else None

    def as_float(self) -> float | None:
        if _NUMBER.fullmatch(self):
            return float(self) if math.isfinite(float(self)) else None
        return _NOT_FINITE.get(re.sub(r'^([-+]?)\.', r'\1', self.lower()))

    def guess(self) -> object:
        """What the word means where no type says: YAML 1.2's reading, in which `on` and `no` are text."""
        if self.is_null:
            return None
        if self.lower() in ('true', 'false'):
            return self.as_bool()
        if _BASED.fullmatch(self) or self.lstrip('+-').isdecimal():
            number: float | None = self.as_int()
        else:
            number = None if self.lstrip('+-').isalpha() else self.as_float()
        return str(self) if number is None else number
