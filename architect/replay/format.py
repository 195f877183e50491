"""A recording's file, and the records in it. docs/replay.md describes the format."""

from __future__ import annotations

import os
import struct
import sys
import zlib
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from ..core.declarations import Side
from .errors import RecordingError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

T = TypeVar('T')

VERSION = 1
MAX_RECORD_BYTES = 256 * 2**20
MAX_FILE_BYTES = 4 * 2**30

_MAGIC = b'\x89ArchRec'
_START = struct.Struct('<8sI')  # the magic and the version
_CHUNK = struct.Struct('<III')  # the size, its checksum, and the checksum of the data

_Pixels = Annotated[int, Meta(ge=0, le=16384)]


class Header(Struct):
    name: str
    version: str
    side: Side
    seed: Annotated[str, Meta(pattern=r'^[0-9]{1,4000}\Z')]  # text, because it may not fit in 64 bits
    tick_rate: int | float
    on_error: str
    save_file: str | None


class Host(Struct, omit_defaults=True):
    """`time.alpha` and the attributes of `Display`. Those that haven't changed are left out."""

    alpha: float | UnsetType = UNSET
    is_open: bool | UnsetType = UNSET
    size: tuple[_Pixels, _Pixels] | UnsetType = UNSET
    focused: bool | UnsetType = UNSET
    mouse: tuple[int | float, int | float] | UnsetType = UNSET
    fps: float | UnsetType = UNSET
    desktop_size: tuple[int, int] | UnsetType | None = UNSET
    driver: str | UnsetType | None = UNSET
    gamepads: dict[int, str] | UnsetType = UNSET
    keyboard_layout: dict[str, str] | UnsetType = UNSET


class TableChange(Struct, array_like=True):
    removed: list[int]
    added: list[int]
    fields: dict[str, tuple[list[int], list[Any]] | bytes]
    """The rows that changed and their values, or else a whole column of floats."""


class Step(Struct, array_like=True, tag=str.lower):
    pass


class Boot(Step):
    pass


class Build(Step):
    """The host asked for a service that adds tasks to the tick."""

    service: Literal['Endpoint', 'Rpc']


class Connect(Step):
    pass


class Load(Step):
    snapshot: bytes


class Reset(Step):
    pass


class Tick(Step):
    changes: dict[str, TableChange] | None
    """None if the tick raised."""


class Frame(Step):
    dt: Annotated[float, Meta(ge=0)]


class Input(Step):
    raw: tuple[int, dict[str, Any]] | None
    """A pygame event's type and attributes."""
    event: tuple[str, Any] | None
    """A typed event's class and fields."""


class Edit(Step):
    json: str


class End(Step):
    changes: dict[str, TableChange] | None


class Crash(Step):
    error: str


Reading = tuple[str, int, Any]
"""A source, how many times it had been read since the previous step, and its value."""


class Record(Struct, array_like=True):
    step: Boot | Build | Connect | Load | Reset | Tick | Frame | Input | Edit | End | Crash
    host: Host
    readings: list[Reading]
    """What was read since the previous record."""


class Writer:
    """Writes records. Each is given to the operating system at once, so it survives the end of the process."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        try:
            self._file = _create(Path(path))
        except (OSError, ValueError) as error:
            reason = getattr(error, 'strerror', None) or error
            raise RecordingError(f"Can't record to {str(path)!r}: {reason}.\n  Choose another file.") from None
        self._compressor = zstd.ZstdCompressor()
        self._size = 0

    def write(self, record: Header | Record) -> None:
        """Raises `RecordingError` at a limit of size, and `OSError` if the disk fails."""
        data = msgspec.msgpack.encode(record)
        packed = self._compressor.compress(data, zstd.ZstdCompressor.FLUSH_BLOCK)
        if max(len(data), len(packed)) > MAX_RECORD_BYTES:
            raise RecordingError(f'One step is over the limit of {MAX_RECORD_BYTES:,} bytes.')
        start = b'' if self._size else _START.pack(_MAGIC, VERSION)
        chunk = memoryview(start + _CHUNK.pack(len(packed), _checksum(len(packed)), zlib.crc32(packed)) + packed)
        self._size += len(chunk)
        if self._size > MAX_FILE_BYTES:
            raise RecordingError(f'The file has reached the limit of {MAX_FILE_BYTES:,} bytes.')
        while chunk:
            chunk = chunk[self._file.write(chunk) :]

    def close(self) -> None:
        self._file.close()


def _create(path: Path) -> BinaryIO:
    """Makes a new file that only its owner can read. The only file that it replaces is a recording or an empty one."""
    if path.exists():
        if not path.is_file():
            raise ValueError('it is not an ordinary file')
        with path.open('r+b') as old:  # which also fails if the file is read-only
            if old.read(len(_MAGIC)) not in (_MAGIC, b''):
                raise ValueError('it holds something that is not a recording')
    path = Path(os.path.realpath(path))
    path.unlink(missing_ok=True)  # so that neither its permissions nor a game that still writes to it are inherited
    return open(path, 'xb', buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600))


class Reader:
    """Reads records one at a time. Raises `RecordingError` if the file is foreign, newer or damaged."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._name = repr(str(path))
        try:
            self._file = open(path, 'rb')  # noqa: SIM115 - until `close`
        except OSError as error:
            raise RecordingError(f"Can't read {self._name}: {error.strerror}.\n  Check the path.") from None
        self._decompressor = zstd.ZstdDecompressor()
        try:
            self.header = self._read_header()
        except BaseException:
            self.close()
            raise

    def read(self) -> Record | None:
        """Returns the next record, or None at the end. Half of a record at the end is not an error."""
        return self._read(Record)

    def close(self) -> None:
        self._file.close()

    def damaged(self, reason: object) -> RecordingError:
        return RecordingError(f'{self._name} is damaged: {reason}.\n  Use another copy, or record it again.')

    def _read_header(self) -> Header:
        start = self._file.read(_START.size)
        if not _MAGIC.startswith(start[: len(_MAGIC)]):
            raise RecordingError(f'{self._name} is not a recording.\n  Make one with --record FILE.')
        if len(start) == _START.size and (version := _START.unpack(start)[1]) > VERSION:
            raise RecordingError(
                f'{self._name} is in format {version}, and this release reads up to {VERSION}.\n  Upgrade Architect.'
            )
        if (header := self._read(Header)) is None:
            raise self.damaged('it ends before the game begins')
        return header

    def _read(self, kind: type[T]) -> T | None:
        if len(head := self._file.read(_CHUNK.size)) < _CHUNK.size:
            return None
        size, size_checksum, checksum = _CHUNK.unpack(head)
        if size_checksum != _checksum(size) or size > MAX_RECORD_BYTES:  # or damage could look like the file's end
            raise self.damaged("a record's size is wrong")
        if len(packed := self._file.read(size)) < size:
            return None
        if zlib.crc32(packed) != checksum:
            raise self.damaged("a record's checksum is wrong")
        try:
            if len(data := self._decompressor.decompress(packed, MAX_RECORD_BYTES + 1)) > MAX_RECORD_BYTES:
                raise self.damaged(f'a record is over the limit of {MAX_RECORD_BYTES:,} bytes')
            return msgspec.msgpack.decode(data, type=kind)
        except (zstd.ZstdError, msgspec.MsgspecError, EOFError, ValueError, RecursionError) as error:
            raise self.damaged(error) from None


def _checksum(size: int) -> int:
    return zlib.crc32(size.to_bytes(4, 'little'))
