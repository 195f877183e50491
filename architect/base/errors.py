"""The errors that the framework raises."""


class ArchitectError(Exception):
    """The base of every error that the framework raises."""


class DeclarationError(ArchitectError, TypeError):
    """A decorator, hook or signature is written wrongly."""


class UsageError(ArchitectError, ValueError):
    """A call got a value that it can't take, or came at a time when it can't run."""


class ConfError(ArchitectError):
    """conf.py, or a module that it names, can't be used."""


class PluginError(ArchitectError):
    """A plugin can't be found, ordered or set up, or is used while it is off."""


class ServiceError(ArchitectError, LookupError):
    """The manager has no such subsystem or service, or can't build it."""


class ScheduleError(ArchitectError):
    """Tasks can't be put in the order that they ask for."""


class QueryError(ArchitectError):
    """A query is malformed, or doesn't fit its method."""


class ComponentError(ArchitectError, TypeError):
    """Something that isn't a usable component was given as one."""


class ValidationError(ArchitectError, ValueError):
    """A field was given a value that it refuses."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class RelationError(ArchitectError, ValueError):
    """A relation would form a cycle, or was edited in place."""


class DeadEntityError(ArchitectError, LookupError):
    """The entity was despawned, or never existed."""


class MissingComponentError(ArchitectError, LookupError):
    """The entity is alive, but doesn't hold that component."""
