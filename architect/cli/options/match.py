"""`--options`, `--where`, `--private`, `--account` and `--register`: what a client asks of a room server's lobby."""

import argparse
import getpass
import json
from typing import Any

from ...base.errors import UsageError

NAMES = 'options', 'where', 'private', 'account', 'register'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        '--options', metavar='NAME=VALUE', type=pair, action='append', help="one of the room's options; may be repeated"
    )
    add('--where', metavar='NAME=VALUE', type=pair, action='append', help='metadata that the room must have; likewise')
    add('--private', action='store_true', default=None, help='create a private room, and print its code')
    add('--account', metavar='NAME', type=account, help='log in at the lobby, with a password; or JSON for it')
    add('--register', action='store_true', default=None, help='create that account')


def ask_for_password(args: argparse.Namespace) -> None:
    """If `args.account` is a name, replaces it with the credentials for the lobby."""
    if isinstance(args.account, str):
        args.account = {'name': args.account, 'password': _ask('Password: '), 'register': bool(args.register)}
        if args.register and _ask('The same password again: ') != args.account['password']:
            raise UsageError('The passwords differ.')
    elif args.register:
        raise UsageError('--register needs a name.\n  Give it with --account NAME.')


def pair(text: str) -> tuple[str, Any]:
    """An argparse type for NAME=VALUE. The value is JSON, or else text."""
    name, equals, value = text.partition('=')
    if not (name and equals):
        raise argparse.ArgumentTypeError(f'{text!r} is not NAME=VALUE, such as map=ice')
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value


def account(text: str) -> str | dict[str, Any]:
    """An argparse type for a name, or for a JSON object."""
    try:
        return dict(json.loads(text)) if text.lstrip().startswith('{') else text
    except ValueError:
        raise argparse.ArgumentTypeError('begins like JSON, but is not. It may look like {"guest": true}') from None


def _ask(prompt: str) -> str:
    try:
        return getpass.getpass(prompt)
    except EOFError:
        raise UsageError('No password was given.\n  Type it, or pass JSON to --account.') from None
