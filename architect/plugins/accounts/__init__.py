"""'$vendor.accounts': players log in once, at the lobby, and get a token that every worker accepts.

    login = log_in(client, url, {'name': 'ada', 'password': password})      # on a client
    join(client, url, room='arena', account=login)

    accounts.of(caller).data.get('rating', 1500)                            # in a room

Start at `guard.py`, which answers logins and checks each request's token. `records.py` has what is stored, `tokens.py`
signs tokens, and `service.py` is what a room's game code uses.
"""

from .plugin import AccountsPlugin
from .service import Account, Accounts

__all__ = ['Account', 'Accounts', 'AccountsPlugin']
__unscanned__ = ['passwords', 'tokens']  # they import the extra's packages
