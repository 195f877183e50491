"""Calling a lifecycle hook."""

from typing import Any

from ..base.method import Method
from ..base.runner import Runner
from ..base.scope import Scope


def call_hook(scope: Scope, name: str, **offered: Any) -> None:
    """Calls a hook of the scope's owner, if it has it. An error is raised under either error policy."""
    if scope.closed or not hasattr(scope.owner, name):
        return
    method = Method.of(scope, name)
    call = method.caller(*offered)
    try:
        with scope.get(Runner).entered(scope):
            call(*offered.values())
    except Exception as error:
        error.add_note(f'in {method.label}')
        raise
