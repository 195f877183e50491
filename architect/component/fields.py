"""Options for a single field of a component."""

import copy
import dataclasses
import re
from collections.abc import Callable, Iterable
from dataclasses import MISSING
from typing import Any, Literal, get_args, get_origin

from ..base.errors import DeclarationError, ValidationError
from ..base.hints import unaliased, without_none
from ..base.source import call_site
from ..base.spelling import checked_options

Validator = Callable[[Any], object]


@dataclasses.dataclass(frozen=True)
class Relation:
    on_despawn: Literal['remove', 'despawn']
    acyclic: bool


@checked_options
def field(
    *,
    default: Any = MISSING,
    default_factory: Any = MISSING,
    validator: Validator | None = None,
    dtype: Any = None,
    precision: float | None = None,
    transient: bool = False,
    renamed_from: str | Iterable[str] = (),
    init: bool = True,
    repr: bool = True,
    compare: bool = True,
    kw_only: Any = MISSING,
) -> Any:
    """Declares a field of a component. It is like `dataclasses.field`, with more options.

    - `validator` is called with the value when the component is built, saved or loaded. It rejects the value by
      returning False or raising `ValueError`, and the caller then gets a `ValidationError`.
    - `dtype` is the NumPy type of a packed field, such as `'float32'`.
    - `precision` lets a server round a float, or the floats of a vector or a tuple, to a multiple of this number, and
      so send fewer bytes. The server's own value, and saves, stay exact.
    - `transient=True` is for a field such as a cache. It is never saved or sent, and `changed()` ignores it.
    - `renamed_from` gives the names that the field has in older saves.

    Raises `DeclarationError` if an option is invalid, or if a transient field has no default.
    """
    if validator is not None and not callable(validator):
        raise DeclarationError(f'The validator at {call_site()} must be a function, not {validator!r}.')
    if precision is not None and (type(precision) not in (int, float) or not 1e-300 < precision < 1e300):
        raise DeclarationError(f'The precision at {call_site()} must be a positive number, not {precision!r}.')
    if transient and init and default is default_factory is MISSING:
        raise DeclarationError(f'The transient field at {call_site()} needs a default to use after a load.')
    return dataclasses.field(
        default=default,
        default_factory=default_factory,
        init=init,
        repr=repr,
        compare=compare,
        kw_only=kw_only,
        metadata={
            'validator': validator,
            'dtype': dtype,
            'precision': precision,
            'transient': transient,
            'renamed_from': former_names(renamed_from),
        },
    )


@checked_options
def relation(
    *, on_despawn: Literal['remove', 'despawn'] = 'remove', acyclic: bool = False, default: Any = MISSING
) -> Any:
    """Declares a field that points at another entity, or holds None.

    `on_despawn` says what happens when that entity is despawned: `'remove'` removes this component, and `'despawn'`
    despawns the entity that holds it. With `acyclic=True`, a change that would form a cycle raises `RelationError`. The
    field is read-only. To point at another entity, add a new component.
    """
    if on_despawn not in ('remove', 'despawn'):
        raise DeclarationError(f"on_despawn ({call_site()}) is 'remove' or 'despawn', not {on_despawn!r}.")
    return dataclasses.field(default=default, metadata={'relation': Relation(on_despawn, acyclic)})


def holds_floats(hint: Any) -> bool:
    """Whether a field with this annotation may have a `precision`."""
    hint = unaliased(without_none(unaliased(hint)))
    if get_origin(hint) is tuple:
        return {unaliased(item) for item in get_args(hint)} - {...} == {float}
    return hint is float or bool(re.fullmatch(r'd?(vec[1-4]|quat)', getattr(hint, '__name__', '')))


def former_names(given: str | Iterable[str]) -> tuple[str, ...]:
    names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if not all(isinstance(name, str) for name in names):
        raise DeclarationError(f'renamed_from ({call_site()}) takes a name or a list of names, not {given!r}.')
    return names


def validate(component: str, name: str, validator: Validator, value: object) -> None:
    try:
        verdict = validator(value)
    except (ValueError, TypeError) as error:
        raise ValidationError(f'{component}.{name} refuses {value!r}: {error}', field=name) from error
    if verdict is not None and not verdict:
        raise ValidationError(f'{component}.{name} refuses {value!r}.', field=name)


def unshare_default(declared: Any) -> Any:
    """A field's declaration, changed so that each instance gets its own copy of a mutable default."""
    spec = declared if isinstance(declared, dataclasses.Field) else dataclasses.field(default=declared)
    default = spec.default
    if default is MISSING or copy.deepcopy(default) is default:
        return declared
    spec.default, spec.default_factory = MISSING, lambda: copy.deepcopy(default)
    return spec
