"""The converters for values that are written as text: paths, dates and times, UUIDs and decimals."""

from __future__ import annotations

import datetime
import decimal
import functools
import re
import uuid
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import msgspec

from .converter import Converter, KeyOf

if TYPE_CHECKING:
    from .codec import Codec

MAX_DECIMAL_DIGITS = 1000
"""For input, on either side of the point. Even `int(Decimal('1e999999'))` takes many seconds."""

_EXTENDED = re.compile(r'(?P<iso>[-+:.T0-9]+)(?:\[(?P<zone>[-+/\w]+)\])?\[_fold=(?P<fold>[01])\]')


class AsTextConverter(Converter):
    reads = (str,)

    def __init__(self, cls: type, codec: Codec) -> None:
        self._cls, self._codec = cls, codec
        self.expects = f'a {cls.__name__}'
        self._parse_short = functools.lru_cache(1024)(self.parse)  # a frame can hold 250,000 empty paths

    def fits(self, value: object) -> bool:
        return isinstance(value, self._cls)

    def encode(self, value: Any) -> Any:
        if not self.fits(value):
            raise self.mismatch(value)
        try:
            return self._write(value)
        except TypeError:  # msgspec writes few subclasses
            raise self.mismatch(value, f'\n  A {type(value).__name__} would not keep its class when decoded.') from None

    def decode(self, data: Any) -> Any:
        if isinstance(data, str):
            try:
                return (self.parse if len(data) > 2 else self._parse_short)(str(data))
            except ValueError:
                raise self.mismatch(data) from None
        if not self.fits(data):
            raise self.mismatch(data)
        return data

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        return self._cls.__name__

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {'kind': 'text', 'name': self._cls.__name__}

    def _write(self, value: Any) -> Any:
        return msgspec.to_builtins(value)

    def parse(self, text: str) -> Any:
        return msgspec.convert(text, self._cls)


class PathConverter(AsTextConverter):
    def _write(self, value: PurePath) -> str:
        if self._codec.exact and self._cls(value.as_posix()) != value:
            raise self.mismatch(value, f'\n  Annotate it as a {type(value).__name__}.')
        return value.as_posix()

    def parse(self, text: str) -> Any:
        return self._cls(text)


class UUIDConverter(AsTextConverter):
    def parse(self, text: str) -> Any:
        read = msgspec.convert(text, uuid.UUID)
        return read if self._cls is uuid.UUID else self._cls(int=read.int)


class DecimalConverter(AsTextConverter):
    def _write(self, value: decimal.Decimal) -> Any:
        return super()._write(self._checked(value))

    def parse(self, text: str) -> Any:
        return self._checked(super().parse(text))

    def _checked(self, number: decimal.Decimal) -> decimal.Decimal:
        most = MAX_DECIMAL_DIGITS
        if self._codec.finite and not (number.is_finite() and abs(number.adjusted()) < most >= len(str(number)) / 2):
            raise self.mismatch(number, f'\n  It must be finite, with at most {most:,} digits on each side.')
        return number


class DateConverter(AsTextConverter):
    """A datetime is a date too. State keeps it as it is, and input refuses it, as the two can't be compared."""

    def __init__(self, cls: type, codec: Codec) -> None:
        super().__init__(cls, codec)
        self._with_time = TimeConverter(datetime.datetime, codec)

    def fits(self, value: object) -> bool:
        return super().fits(value) and (self._codec.exact or not self._with_time.fits(value))

    def _write(self, value: Any) -> Any:
        return self._with_time.encode(value) if self._with_time.fits(value) else super()._write(value)

    def parse(self, text: str) -> Any:
        return self._with_time.parse(text) if self._codec.exact and 'T' in text else super().parse(text)


class TimeConverter(AsTextConverter):
    """Datetimes and times. RFC 3339 has no place for a named zone, a fold, or the seconds of an offset.

    Where those matter, the text is extended as in RFC 9557: '2026-10-25T02:30:00+01:00[Europe/Paris][_fold=1]'.
    """

    def _write(self, value: Any) -> Any:
        text = super()._write(value)
        if self._codec.basic or (not value.fold and value.tzinfo in (None, datetime.UTC)):
            return text
        zone = getattr(value.tzinfo, 'key', None)
        zone = zone if _is_zone(zone) else None
        offset = value.utcoffset() or datetime.timedelta()
        if offset % datetime.timedelta(minutes=1):
            needed = True
        elif self._codec.lossless:
            needed = bool(zone or value.fold)
        else:  # an offset is enough, but for the hour that a zone repeats or skips, which equals no other zone's
            needed = bool(zone) and self.parse(text) != value
        if not needed:
            return text
        return self._codec.extended(f'{value.isoformat()}{f"[{zone}]" if zone else ""}[_fold={value.fold}]')

    def parse(self, text: str) -> Any:
        if not (parts := text.endswith(']') and _EXTENDED.fullmatch(text)):
            return super().parse(text)
        value = self._cls.fromisoformat(parts['iso']).replace(fold=int(parts['fold']))  # type: ignore[attr-defined]
        # On a machine that lacks the zone, the offset still gives the right instant.
        return value.replace(tzinfo=_zone(parts['zone'])) if _is_zone(parts['zone']) else value


def _is_zone(name: object) -> bool:
    return isinstance(name, str) and name in _zone_names()


@functools.cache
def _zone_names() -> set[str]:
    """Listed once, so that no made-up name costs a search of the disk."""
    import zoneinfo  # few games need it

    return zoneinfo.available_timezones()


@functools.cache
def _zone(name: str) -> datetime.tzinfo:
    import zoneinfo

    return zoneinfo.ZoneInfo(name)


TEXT_CONVERTERS: dict[type, type[AsTextConverter]] = {
    PurePath: PathConverter,
    datetime.datetime: TimeConverter,  # before its base, date
    datetime.date: DateConverter,
    datetime.time: TimeConverter,
    datetime.timedelta: AsTextConverter,
    uuid.UUID: UUIDConverter,
    decimal.Decimal: DecimalConverter,
}
