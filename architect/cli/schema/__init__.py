"""Print what a project's clients may see and call, as JSON or as TypeScript."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from ...base.errors import UsageError
from ..options import add_project
from .project import describe_project
from .typescript import typescript_module


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument('--typescript', action='store_true', help='print a module of types for the TypeScript client')
    parser.add_argument('--bigint', action='store_true', help='type each int that a client receives as number | bigint')


def execute(args: argparse.Namespace) -> int:
    if args.bigint and not args.typescript:
        raise UsageError('--bigint has no effect on its own.\n  Add --typescript.')
    with _stdout_to_stderr():
        schema = describe_project(args.project)
    if args.typescript:
        text = typescript_module(schema, bigint=args.bigint)
    else:
        text = json.dumps(schema, indent=2, ensure_ascii=False) + '\n'
    sys.stdout.buffer.write(text.encode(errors='backslashreplace'))  # bytes, so that every platform gives the same
    sys.stdout.flush()
    return 0


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Also redirects the file descriptor, on which a C library or a subprocess prints."""
    stdout, saved = sys.stdout, os.dup(1)
    stdout.flush()
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
