"""Compiling a translated method, and running it over columns."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError

from ...base.codegen import generate
from ...base.errors import QueryError
from ...base.source import place, where
from ...component.info import component_info
from .inputs import UNSET, Input, Roots, is_number, lent
from .translate import Column, Program

# Each field is widened to what Python would compute in.
_WIDE = {'f': numba.float64, 'i': numba.int64, 'u': numba.int64, 'b': numba.boolean}
_IDS = numba.types.Array(numba.int64, 1, 'C', readonly=True)


class Kernel:
    """One method's machine code. It holds nothing of any manager, so a process compiles it once."""

    def __init__(self, program: Program, *, parallel: bool) -> None:
        self.columns = list(program.read)
        self.despawns = program.despawns
        self._label = program.plan.method.label
        self._inputs, self._draws = program.inputs, program.draws
        self._body = _jit_functions(program)
        values = [_present(each, program.roots) for each in program.inputs]
        self._kinds = self._choose_kinds(program, values)
        arrays = [numba.from_dtype(_dtype(column))[::1] for column in self.columns]
        self._loop = _loop(program, self._body, parallel=parallel)
        self._loop.compile((self._input_type(self._kinds, values), _IDS, numba.float64, numba.uint8[::1], *arrays))

    def run(self, roots: Roots, ids: Any, dt: float, arrays: Sequence[Any]) -> Any:
        """Runs the body on each row, and returns each row's fate."""
        fates = np.zeros(len(ids) if self.despawns else 0, np.uint8)
        values = [
            self._checked(each, kind, each.fetch(roots)) for each, kind in zip(self._inputs, self._kinds, strict=True)
        ]
        if self._draws:
            with lent(values) as inputs:
                self._loop(inputs, ids, float(dt), fates, *arrays)
        else:
            self._loop(tuple(values), ids, float(dt), fates, *arrays)
        return fates

    def _checked(self, source: Input, kind: Callable[[Any], Any], value: Any) -> Any:
        if (kind in (float, bool) and not is_number(value)) or (kind is int and not isinstance(value, Integral)):
            raise QueryError(
                f'{self._label} uses {source.text} ({source.where}) as {kind.__name__}, but it is {value!r}.'
            )
        return kind(value)

    def _choose_kinds(self, program: Program, values: list[Any]) -> list[Callable[[Any], Any]]:
        """A number goes as a float if the body allows, so that `self.beta = 1` may become 0.5 with no new compile."""
        exact = [_kind_of(value) for value in values]
        wide = [float if kind is int else kind for kind in exact]
        if (error := self._try(program, wide, values)) is None:
            return wide
        if exact == wide or (error := self._try(program, exact, values)):
            raise error
        for position in [position for position, kind in enumerate(exact) if kind is int]:
            trial = [*exact[:position], float, *exact[position + 1 :]]
            if trial != wide and self._try(program, trial, values) is None:
                exact = trial
        return exact

    def _try(self, program: Program, kinds: list[Callable[[Any], Any]], values: list[Any]) -> QueryError | None:
        fields = [_WIDE[_dtype(column).kind] for column in self.columns]
        arguments = (self._input_type(kinds, values), numba.int64, numba.float64, *fields)
        try:
            self._body.compile(arguments)
        except NumbaError as error:
            return _explain(program, error)
        results = self._body.overloads[arguments].signature.return_type
        for (column, origin), result in zip(program.written.items(), results, strict=False):
            dtype = _dtype(column)
            fits = str(result).startswith(('bool', 'int', 'uint', 'float')[: {'b': 1, 'f': 4}.get(dtype.kind, 3)])
            if not fits:
                name = f'{column[0].__name__}.{column[1]}'
                return program.error(
                    origin, f'puts a {result} in {name}, which is {dtype}.', 'Convert it, as with int().'
                )
        return None

    @staticmethod
    def _input_type(kinds: list[Callable[[Any], Any]], values: list[Any]) -> Any:
        with lent([kind(0 if value is UNSET else value) for kind, value in zip(kinds, values, strict=True)]) as inputs:
            return numba.typeof(inputs)  # type: ignore[no-untyped-call]


def _present(source: Input, roots: Roots) -> Any:
    try:
        return source.fetch(roots)
    except AttributeError:
        return UNSET


def _kind_of(value: Any) -> Callable[[Any], Any]:
    if isinstance(value, bool | np.bool_):
        return bool
    if isinstance(value, tuple):
        return np.array
    if value is UNSET or isinstance(value, Integral):
        return int
    return float if is_number(value) else _as_it_is


def _as_it_is(value: Any) -> Any:
    return value


def _dtype(column: Column) -> np.dtype[Any]:
    return np.dtype(component_info(column[0]).layout.dtypes[column[1]])


def _jit_functions(program: Program) -> Any:
    names = {'__name__': __name__, **program.names}
    # NumPy's error model has no check on each division, which would keep the loop from being vectorised.
    jit = numba.njit(error_model='numpy', boundscheck=True)
    for name, (tree, filename) in program.definitions.items():
        made: dict[str, Any] = {}
        exec(compile(ast.fix_missing_locations(ast.Module([tree], [])), filename, 'exec'), names, made)
        names[name] = jit(made[tree.name])
    return names['body']


def _loop(program: Program, body: Any, *, parallel: bool) -> Any:
    arrays = {column: f'a{position}' for position, column in enumerate(program.read)}
    values = ''.join(f', {_WIDE[_dtype(column).kind]}({name}[i])' for column, name in arrays.items())
    targets = [arrays[column] for column in program.written] + ['fates'] * program.despawns
    loop = generate(
        f'loop(inputs, ids, dt, fates, {", ".join(arrays.values())})',
        [
            'for i in rows(len(ids)):',
            f'    row = body(inputs, ids[i], dt{values})',
            *(f'    {name}[i] = row[{position}]' for position, name in enumerate(targets)),
        ],
        {'body': body, 'rows': numba.prange, 'float64': np.float64, 'int64': np.int64, '__name__': __name__},
    )
    return numba.njit(error_model='numpy', parallel=parallel)(loop)


def _explain(program: Program, error: NumbaError) -> QueryError:
    text = re.sub(r'\x1b\[[\d;]*m', '', str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith('Failed in')]
    location = getattr(error, 'loc', None)
    files = {filename for _, filename in program.definitions.values()}
    here = place(location.filename, location.line) if location and location.filename in files else None
    return program.error(here or where(program.plan.method.function), f'was refused by Numba: {lines[0]}')
