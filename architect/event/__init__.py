"""Events and signals.

    class Hit(Event):
        target: Entity
        amount: int

    manager.events.emit(Hit(slime, 5))

Each type of event has an `EventChain` of listeners, which `Events` finds. An `EventSignal` is the
plainer tool, for the framework's own notices: a list of functions, with no event object.
"""
