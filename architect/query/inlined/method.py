"""`InlinedMethod`: the loop of one query method in one manager."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Mapping
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

from ...base.method import Call
from ...component.info import component_info
from ..plan import Plan
from ..source import find_definition
from .rewrite import REJECTED, Packed, loop_code
from .rules import obstacle, parameters_of

_tool_in: Callable[[int], str | None] | None = getattr(getattr(sys, 'monitoring', None), 'get_tool', None)
_DEBUGGER, _COVERAGE = 0, 1


class _Loops(NamedTuple):
    plain: CodeType
    direct: CodeType | None
    packed: Packed
    """The parameters that `direct` indexes."""
    row: list[str | None]


class InlinedMethod:
    def __init__(self, function: FunctionType, loops: _Loops) -> None:
        self._function, self._code, self._loops = function, function.__code__, loops
        self.loop = self._function_for(loops.plain, {})
        self.packed = {name: (loops.row.index(name) - 1, fields) for name, fields in loops.packed.items()}
        """For each parameter that may be indexed directly: its position in the query, and its fields."""

    def is_usable(self) -> bool:
        """A debugger or a coverage tool must see real calls. So must anyone who has replaced the method's code."""
        if _tool_in and (_tool_in(_DEBUGGER) or _tool_in(_COVERAGE)):
            return False
        return sys.gettrace() is None and self._function.__code__ is self._code

    def direct_loop(self, columns: Mapping[str, CellType]) -> Call:
        assert self._loops.direct is not None
        return self._function_for(self._loops.direct, {**columns, REJECTED: CellType((TypeError, ValueError))})

    def _function_for(self, code: CodeType, added: Mapping[str, CellType]) -> Call:
        cells = dict(zip(self._code.co_freevars, self._function.__closure__ or (), strict=True), **added)
        return FunctionType(code, self._function.__globals__, closure=tuple(cells[name] for name in code.co_freevars))


def inline(plan: Plan, call: Call) -> InlinedMethod | str:
    """Returns the inlined form of the method that `call` stands for, or else the reason why there is none."""
    function = getattr(call, '__func__', call)
    is_wrapped = hasattr(function, '__wrapped__') or hasattr(function, '__signature__')
    if function is not plan.method.function or type(function) is not FunctionType or is_wrapped:
        return 'a decorator wraps it'
    assert plan.selection is not None
    sources = [*([None] if function is not call else []), *plan.arguments.values()]
    made = vars(function).setdefault('__inlined__', {})  # so that every manager shares the work
    key = function.__code__, *sources, plan.selection
    if key not in made:
        made[key] = _make_loops(function, sources, plan)
    return InlinedMethod(function, loops) if isinstance(loops := made[key], _Loops) else loops


def _make_loops(function: FunctionType, sources: list[Any], plan: Plan) -> _Loops | str:
    assert plan.selection is not None
    try:
        found = find_definition(function)
        if not (found and found.is_exact and isinstance(tree := found.tree, ast.FunctionDef)):
            return "its source can't be found, or has changed"
        if reason := obstacle(function.__code__, tree):
            return reason
        names = dict(zip(sources, parameters_of(tree), strict=True))
        row = [names.get('entity'), *(names[cls] for cls in plan.selection.reads)]
        packed = {
            names[cls]: component_info(cls).layout.dtypes
            for cls in plan.selection.reads
            if cls in plan.selection.required and _has_plain_columns(cls)
        }
        plain = loop_code(function.__code__, tree, found.class_name, row, {})
        direct = loop_code(function.__code__, tree, found.class_name, row, packed) if packed else None
    except (RecursionError, SyntaxError):  # the compiler allows only so many nested blocks, and the loop adds some
        return 'it is nested too deeply'
    return _Loops(plain, direct, packed, row)


def _has_plain_columns(cls: type) -> bool:
    hooks = {'__getattribute__', '__setattr__'}
    return component_info(cls).packed and not any(hooks & vars(base).keys() for base in cls.__mro__[:-1])
