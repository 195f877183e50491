"""What `serve` prints at startup: its URLs, who may join, and what is saved."""

import re
from collections.abc import Mapping
from pathlib import Path

from ...base.source import place
from ...core.config.conf import Conf
from ...persistent import Store
from ...room.storage import KEY_PREFIX
from ..terminal import err, out


def print_urls(url: str, *, has_page: bool) -> None:
    page = f'\nThe page is at {re.sub("^ws", "http", url).removesuffix("/")}/' if has_page else ''
    out.print(f'Listening on {url}{page}')  # in one write, so that no other worker's line comes between


def print_logins(guards: Mapping[str, str | None]) -> None:
    """Prints who may join. `guards` maps each kind of room, or the single world, to its `@Authenticate` method."""
    for guard in dict.fromkeys(guards.values()):
        kinds = [kind for kind in guards if guards[kind] == guard]
        where = '' if len(kinds) == len(guards) else f' (in {", ".join(kinds)})'
        if guard:
            err.print(f'{guard} checks logins{where}.', style='dim')
        else:
            err.print(f'Anyone may join{where}: there is no @Authenticate method.', style='yellow')


def print_world_saves(store: Store | None) -> None:
    if store is None:
        err.print('The world is not saved. To keep it, add --save FILE.', style='yellow')
    elif _holds_rooms(store) and not store.slots():
        _warn_of_mismatch(store, 'rooms, and this server has one world', 'Add --rooms')


def print_room_saves(file: Path | None, conf: Conf) -> None:
    """Prints where the rooms are saved. `file` is None if they are in Redis."""
    if file is None:
        if conf.get('SAVE_FILE'):
            err.print("The Store is on this machine's disk, and not in Redis with the rooms.", style='yellow')
        return
    err.print(f'The rooms are saved in {place(file)}.', style='dim')
    with Store(file) as store:
        if store.slots() and not _holds_rooms(store):
            _warn_of_mismatch(store, 'one world, and this server hosts rooms', 'Serve it without rooms')


def _holds_rooms(store: Store) -> bool:
    return bool(store.keys(f'{KEY_PREFIX}save:'))


def _warn_of_mismatch(store: Store, mismatch: str, fix: str) -> None:
    err.print(
        f'{place(store.path)} holds {mismatch}, so the game starts over.\n'
        f'  {fix} to continue from that save, which is kept.',
        style='yellow',
    )
