"""`@Async`: coroutines that run on the tick."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Container, Coroutine
from typing import Any, ParamSpec, TypeVar, overload

from ..base.errors import DeclarationError, UsageError
from ..base.mark import Mark
from ..base.method import Call, Method, Stage
from ..base.runner import Runner
from ..base.scope import Handle, Scope
from ..base.service import Service
from ..base.source import call_site, label
from .future import CancelledError, Future

P = ParamSpec('P')
T = TypeVar('T')

_NO_ASYNCIO = (
    "A coroutine on the tick can't await asyncio's objects.\n  Use wait(seconds), or offload(lambda: asyncio.run(...))."
)


@Service
class Coroutines:
    """A manager's running coroutines. Each belongs to a scope, and is cancelled with it."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._running: dict[_CoroutineDriver, None] = {}

    def __len__(self) -> int:
        return len(self._running)

    def start(self, coroutine: Coroutine[Any, Any, T], scope: Scope | None = None, name: str = '') -> Future[T]:
        """Runs a coroutine up to its first wait. It belongs to `scope`, or by default to the running scope."""
        scope = scope or self._runner.scope or self._runner.root
        assert scope is not None
        driver = _CoroutineDriver(coroutine, name or label(coroutine), self._runner, scope, self._running)
        driver.step()
        return driver.future

    def owners(self) -> list[tuple[str, tuple[Scope]]]:
        """The name of each running coroutine, with the scope that owns it."""
        return [(driver.future.name, (driver.scope,)) for driver in self._running]

    def progress(self) -> dict[Future[Any], int]:
        """The future of each running coroutine, and how many times that coroutine has been resumed."""
        return {driver.future: driver.steps for driver in self._running}

    def cancel_all(self, of: Container[Scope] | None = None) -> None:
        for driver in list(self._running):
            if of is None or driver.scope in of:
                driver.future.cancel()


class _CoroutineDriver:
    """Resumes one coroutine whenever the future that it awaits settles."""

    def __init__(
        self,
        coroutine: Coroutine[Any, Any, Any],
        name: str,
        runner: Runner,
        scope: Scope,
        running: dict[_CoroutineDriver, None],
    ) -> None:
        self._coroutine, self._runner, self.scope, self._running = coroutine, runner, scope, running
        self._awaited: Future[Any] | None = None
        self._stepping = False
        self.steps = 0
        self.future: Future[Any] = Future(name, stop=self._stop, _runner=runner)
        running[self] = None
        self._handle = Handle(self.future.cancel)
        scope.own(self._handle)

    def step(self, settled: object = None) -> None:
        self._awaited = None
        self.steps += 1
        error: Exception | None = None
        while not self.future.done():
            try:
                awaited = self._resume(error)
            except StopIteration as stop:
                self.future.set_result(stop.value)
            except CancelledError:
                self.future.cancel()
            except Exception as failure:
                if type(failure) is RuntimeError and str(failure) == 'no running event loop':
                    failure.add_note(_NO_ASYNCIO)
                failure.add_note(f'in {self.future.name}')
                self.future.set_exception(failure.with_traceback(_own_traceback(failure)))
            else:
                error = self._wait_on(awaited)
                if self._awaited is not None:
                    return

    def _wait_on(self, awaited: object) -> Exception | None:
        """Arranges the next step, or returns an error to throw into the coroutine at once."""
        if not isinstance(awaited, Future):
            return UsageError(_NO_ASYNCIO)
        if self.future.cancelled():  # it cancelled itself, and could not be stopped before this wait
            self._awaited = awaited
            self._stop()
        elif self.scope.closed:
            self.future.cancel()
        elif not awaited.done():
            self._awaited = awaited
            awaited.add_waiter(self, self.step)
        return None

    def _resume(self, error: Exception | None) -> object:
        runner = self._runner
        call, argument = (self._coroutine.send, None) if error is None else (self._coroutine.throw, error)
        self._stepping = True
        try:
            with runner.entered(self.scope):
                return runner.probe(self.future.name, call, argument) if runner.probe else call(argument)  # type: ignore[arg-type]
        finally:
            self._stepping = False

    def _stop(self) -> None:
        self._running.pop(self, None)
        self._handle.cancel()
        if self._stepping:
            return
        if self._awaited is not None:
            self._awaited.remove_waiter(self)
        if inspect.getcoroutinestate(self._coroutine) != inspect.CORO_SUSPENDED:
            self._coroutine.close()
            return
        try:
            late = self._resume(CancelledError(f'{self.future.name} was cancelled.'))
            if isinstance(late, Future):  # it caught the error and waited again, which isn't allowed
                late.remove_waiter(self)
            self._coroutine.close()
        except (CancelledError, StopIteration):
            pass
        except Exception as error:
            self._runner.report(error, self.future.name)


def _own_traceback(error: BaseException) -> Any:
    """The traceback without the driver's frames.

    Those frames refer to the future. Without them, a dropped future is freed at once, and so its error is logged.
    """
    traceback = error.__traceback__
    while traceback and traceback.tb_frame.f_code.co_filename == __file__:
        traceback = traceback.tb_next
    return traceback


class _Async(Mark):
    stage = Stage.BODY

    def bind(self, method: Method, scope: Scope) -> None:
        coroutines = scope.get(Coroutines)

        def wrapper(call: Call) -> Call:
            return lambda *args, **kwargs: coroutines.start(call(*args, **kwargs), scope, method.label)

        method.wrap(wrapper, self.stage)


AsyncMethod = Callable[P, Coroutine[Any, Any, T]]


@overload
def Async(function: AsyncMethod[P, T], /) -> Callable[P, Future[T]]: ...
@overload
def Async() -> Callable[[AsyncMethod[P, T]], Callable[P, Future[T]]]: ...
def Async(function: Any = None, /) -> Any:
    """Turns an `async def` method into one that starts a coroutine and returns a `Future`.

    The coroutine runs at once up to its first wait, and continues when that wait ends. It is cancelled when its
    subsystem is removed. Raises DeclarationError if the method is not an `async def`.
    """
    if function is None:
        return Async
    if not inspect.iscoroutinefunction(function):
        raise DeclarationError(f'@Async ({call_site()}) marks an "async def" method, not {label(function)}.')
    return _Async()(function)
