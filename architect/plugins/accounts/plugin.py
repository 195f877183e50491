"""The plugin."""

from ... import EventListener, Plugin, PluginBase, SubsystemManager
from ...remote import Joined
from ...room import Rooms
from .guard import AccountsGuard, require_packages
from .settings import AccountsSettings


@Plugin('accounts', version='1.0.0')
class AccountsPlugin(PluginBase):
    """Accounts with a name and a password, and guest accounts, for a server with rooms."""

    Settings = AccountsSettings
    LobbyGuard = AccountsGuard

    def on_attach(self, manager: SubsystemManager) -> None:
        self._manager = manager
        if manager.side == 'server':  # a game that is played alone needs no logins
            require_packages()

    @EventListener()
    def _keep_strangers_out(self, event: Joined) -> None:
        """A server with one world has no lobby to refuse them, and nor has a worker of the first release."""
        manager, caller = self._manager, event.caller
        if self.settings.required and caller.address != 'memory' and not manager.get(Rooms).identity(caller):
            caller.kick('This server admits only players who have logged in at its lobby.')
