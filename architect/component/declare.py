"""`@Component`."""

import ast
import dataclasses
import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeVar, dataclass_transform, overload

from ..base.errors import DeclarationError, RelationError
from ..base.hints import annotations_of, field_type, refuse_untyped_fields, remember_origin
from ..base.misuse import refuse_decorator_as_base
from ..base.service import require_class
from ..base.source import describe
from ..base.spelling import checked_options, near_miss
from .fields import field, former_names, holds_floats, relation, unshare_default, validate
from .info import HOOKS, ComponentInfo, component_info, is_component

T = TypeVar('T')

_INHERITED = {'singleton': False, 'persist': True, 'replicate': False}


@overload
@dataclass_transform(field_specifiers=(field, relation, dataclasses.field))  # pyright misses it under a wrapper
def Component(cls: type[T], /) -> type[T]: ...
@overload
def Component(
    *,
    name: str | None = None,
    singleton: bool | None = None,
    requires: Iterable[type] = (),
    packed: bool = False,
    family: bool = True,
    persist: bool | None = None,
    version: int = 1,
    renamed_from: str | Iterable[str] = (),
    replicate: bool | Literal['owner', 'input'] | None = None,
) -> Callable[[type[T]], type[T]]: ...
@checked_options
def Component(
    cls: Any = None,
    /,
    *,
    name: str | None = None,
    singleton: bool | None = None,
    requires: Iterable[type] = (),
    packed: bool = False,
    family: bool = True,
    persist: bool | None = None,
    version: int = 1,
    renamed_from: str | Iterable[str] = (),
    replicate: bool | Literal['owner', 'input'] | None = None,
) -> Any:
    """Marks a class as a component, and turns it into a dataclass with slots.

    A component without fields is called a tag. A component and its subclasses form a family, and an entity holds at
    most one component of each family.

    - `name` identifies the component in a world. The default is the name of the class.
    - `singleton=True` means that the world holds one instance, and no entity does.
    - `requires` lists components that are added with their defaults when this one is added, if they are missing.
    - `packed=True` stores the fields in NumPy arrays.
    - `family=False` makes each subclass start a family of its own.
    - `persist`, `version` and `renamed_from` control how it is saved.
    - `replicate` says whether it is sent to clients: True, or `'owner'` for only the player who owns the entity.
      With `'input'`, that player gets a copy to edit, and its values flow to the server.

    A subclass inherits `singleton`, `persist` and `replicate` unless it sets them, and adds to its base's `requires`.
    Raises `DeclarationError` if the class or an option is invalid.
    """

    def declare(cls: Any) -> Any:
        require_class(cls, 'Component')
        remember_origin(cls)
        refuse_untyped_fields(cls)
        _check_hooks(cls)
        listed = isinstance(requires, Iterable) and not isinstance(requires, type | str)
        if not listed or not all(map(is_component, needed := tuple(requires))):
            raise DeclarationError(f'{describe(cls)}: requires= takes a list of component classes.')
        bases = [component_info(base) for base in cls.__mro__[1:] if is_component(base)]
        given = {'singleton': singleton, 'persist': persist, 'replicate': replicate}
        inherited = {key: getattr(bases[0], key) for key in _INHERITED} if bases else _INHERITED
        options: dict[str, Any] = inherited | {key: val for key, val in given.items() if val is not None}
        has_constructor = '__init__' in vars(cls)
        made = _slotted_dataclass(cls)
        if has_constructor:
            _check_constructor(made)
        made.__component__ = info = ComponentInfo(
            cls=made,
            name=cls.__name__ if name is None else name,
            lineage=(made, *(base.cls for base in bases if base.founds_family)),
            bases=tuple(base.cls for base in bases),
            founds_family=family,
            requires=tuple(dict.fromkeys([*needed, *(other for base in bases for other in base.requires)])),
            packed=packed,
            version=version,
            renamed_from=former_names(renamed_from),
            **options,
        )
        made.__type_name__ = info.name
        if problem := _problem_with(info, bases):
            raise DeclarationError(f'{describe(made)} {problem}.')
        if packed:
            info.layout  # noqa: B018 - a field that can't be packed is an error here, not at the first spawn
        if info.validators:
            _validate_on_build(info)
        if info.relations:
            _freeze_relations(info)
        return made

    return declare if cls is None else declare(cls)


refuse_decorator_as_base(
    Component, 'Component', more='Or import Component from architect.compact, which may be inherited from.'
)


def _check_hooks(cls: type) -> None:
    for name, member in vars(cls).items():
        is_method = callable(member) and not name.startswith('_')
        if is_method and (hook := near_miss(name, HOOKS)) and hook not in vars(cls):
            raise DeclarationError(f'{describe(cls)} has a method {name!r}.\n  Did you mean {hook!r}?')


def _check_constructor(cls: Any) -> None:
    """Reports an attribute that `__init__` sets and that is not a field, as is common in code from another ECS."""
    if cls.__dictoffset__ or not inspect.isfunction(cls.__init__):
        return
    try:
        constructor = ast.parse(textwrap.dedent(inspect.getsource(cls.__init__.__code__))).body[0]
    except (OSError, SyntaxError):  # there is no source, so the user gets Python's own AttributeError later
        return
    for name in _assigned_attributes(constructor):
        if not name.startswith('__') and not hasattr(cls, name):  # Python stores self.__x under another name
            raise DeclarationError(
                f'{describe(cls)} sets self.{name} in __init__, but has no such field.\n'
                f'  Declare it in the class, as in "{name}: float = 0.0". The constructor is then made for you.'
            )


def _assigned_attributes(parent: ast.AST) -> Iterator[str]:
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.Attribute(ast.Name('self'), name, ast.Store()):
                yield name
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.AugAssign() | ast.AnnAssign(value=None):
                pass  # these make no attribute while the constructor runs
            case _:
                yield from _assigned_attributes(node)


def _slotted_dataclass(cls: Any) -> Any:
    if '__dataclass_fields__' in vars(cls):
        raise DeclarationError(f'{describe(cls)} is already a dataclass.\n  Use @Component alone, once.')
    for name, annotation in annotations_of(cls).items():
        if name in vars(cls) and 'ClassVar' not in str(annotation):
            setattr(cls, name, unshare_default(vars(cls)[name]))
    try:
        made = dataclasses.dataclass(slots=True)(cls)
    except (TypeError, ValueError) as error:
        raise DeclarationError(f'{describe(cls)}: {error}') from None
    # Adding slots makes a new class, while super() in its methods still looks at the old one.
    for member in vars(made).values():
        for function in _functions_in(member):
            for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
                if name == '__class__' and cell.cell_contents is cls:
                    cell.cell_contents = made
    return made


def _functions_in(member: Any) -> list[Any]:
    parts: Any = (member.fget, member.fset, member.fdel) if isinstance(member, property) else (member,)
    unwrapped: list[Any] = [inspect.unwrap(getattr(part, '__func__', part)) for part in parts]
    return [function for function in unwrapped if inspect.isfunction(function)]


def _problem_with(info: ComponentInfo, bases: list[ComponentInfo]) -> str | None:
    problems = {
        'needs a name that is a non-empty string': not isinstance(info.name, str) or not info.name,
        'needs a version that is a whole number of 1 or more': type(info.version) is not int or info.version < 1,
        "needs replicate to be True, False, 'owner' or 'input'": info.replicate not in (True, False, 'owner', 'input'),
        "is an input, so it can't be a singleton or hold a relation": (
            info.replicate == 'input' and (info.singleton or info.relations)
        ),
        'needs migrate to be a @staticmethod or a @classmethod': inspect.isfunction(vars(info.cls).get('migrate')),
        'inherits from two families of components': len({b.family for b in bases if b.founds_family}) > 1,
        "is in its base's family, so it can't say family=False": not info.founds_family and len(info.lineage) > 1,
        'must be a singleton if and only if its base is one': any(b.singleton != info.singleton for b in bases),
        "can't inherit from a component if either of them is packed": any(info.packed or b.packed for b in bases),
        "is a singleton, which has no owner, so replicate can't be 'owner'": (
            info.singleton and info.replicate == 'owner'
        ),
        "can't require a singleton": any(component_info(cls).singleton for cls in info.requires),
        "can't require its own family": any(component_info(c).family is info.family for c in info.requires),
        "is packed, so it can't hold a relation": info.packed and info.relations,
        'gives a field a dtype, which needs packed=True': not info.packed and info.field_options('dtype'),
        'gives a precision to a field that is not a float, or a vector or a tuple of floats': not all(
            holds_floats(field_type(info.cls, name)) for name in info.field_options('precision')
        ),
        "is a singleton, so it can't be packed or have requires, relations or hooks": (
            info.singleton and (info.packed or info.requires or info.relations or info.has_hooks)
        ),
    }
    return next((problem for problem, found in problems.items() if found), None)


def _validate_on_build(info: ComponentInfo) -> None:
    cls: Any = info.cls
    build = cls.__init__

    def __init__(self: object, *args: Any, **kwargs: Any) -> None:
        build(self, *args, **kwargs)
        for name, validator in info.validators.items():
            validate(info.name, name, validator, getattr(self, name))

    def unvalidated(**values: Any) -> object:
        made = object.__new__(cls)
        build(made, **values)
        return made

    vars(__init__)['__wrapped__'] = build  # keeps the signature
    cls.__init__, cls.__unvalidated__ = __init__, unvalidated


def _freeze_relations(info: ComponentInfo) -> None:
    assign: Any = info.cls.__setattr__

    def __setattr__(self: object, name: str, value: object) -> None:
        if name in info.relations and hasattr(self, name):
            raise RelationError(
                f'{info.name}.{name} is a relation, which the world indexes, so it is read-only.\n'
                f'  Point elsewhere with world.add(entity, {info.cls.__name__}(...)).'
            )
        assign(self, name, value)

    info.cls.__setattr__ = __setattr__  # type: ignore[assignment]
