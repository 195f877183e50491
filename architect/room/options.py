"""`OptionsClass`: checks a new room's options against the class that its kind declares."""

from __future__ import annotations

import dataclasses
from typing import Any

from msgspec import msgpack

from ..base.codec import Codec, CodecError
from ..base.errors import ConfError
from ..base.spelling import did_you_mean
from ..core.config.conf import Conf
from ..persistent import SaveError
from ..remote.room_errors import BadOptions

MAX_BYTES = 4096
"""The limit on a room's options, on its metadata, and on a filter. Every listing holds the first two."""


class OptionsClass:
    """A kind's `options` setting: a dataclass, its name as 'module.Class', or None if the kind takes no options."""

    def __init__(self, conf: Conf, kind: str, declared: Any) -> None:
        self._kind, self._codec = kind, Codec(finite=True)
        where = f'{conf.where("ROOMS")}: the options of {kind!r}'
        self._cls = _load(conf, declared, where) if isinstance(declared, str) else declared
        if self._cls is not None and not (isinstance(self._cls, type) and dataclasses.is_dataclass(self._cls)):
            raise ConfError(f"{where} must be a dataclass, or its name as 'module.Class', not {declared!r}.")
        try:
            self.defaults = self.checked({})
        except BadOptions as error:
            raise ConfError(f'{where} need a default for each field.\n  {error}') from None

    def checked(self, given: Any) -> dict[str, Any]:
        """Returns every field as plain data, with the defaults for those not given. Raises `BadOptions`."""
        if self._cls is None:
            if given:
                raise BadOptions(f'Rooms of the kind {self._kind!r} take no options.')
            return {}
        if len(msgpack.encode(given)) > MAX_BYTES:
            raise BadOptions(f'The options are larger than {MAX_BYTES:,} bytes.')
        try:
            return dict(self._codec.encode(self._codec.record(self._cls).decode(given), self._cls))
        except (CodecError, RecursionError) as error:
            raise BadOptions(f"The options don't fit {self._kind!r}: {error}") from None

    def completed(self, stored: dict[str, Any]) -> dict[str, Any]:
        """Fits stored options to the class, which may have gained or lost fields since."""
        return {name: stored.get(name, default) for name, default in self.defaults.items()}

    def build(self, data: dict[str, Any]) -> Any:
        """Returns an instance of the class, or None. Raises `SaveError` if the class has changed and rejects them."""
        try:
            return self._cls and self._codec.decode(data, self._cls)
        except CodecError as error:
            raise SaveError(
                f"The room's options no longer fit {self._kind!r}: {error}\n  Make their class accept the old value."
            ) from None


def _load(conf: Conf, name: str, where: str) -> Any:
    module_name, _, class_name = name.rpartition('.')
    module = conf.project.load(module_name)
    if module is None or not hasattr(module, class_name):
        hint = did_you_mean(class_name, dir(module)) if module else ''
        raise ConfError(f"{where} name {name!r}, which doesn't exist.{hint}\n  Write it as 'module.Class'.")
    return getattr(module, class_name)
