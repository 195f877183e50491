"""What every layer stands on: marks, scopes, errors, `Entity` and `Time`.

A decorator is a `Mark`. It stamps a method and does nothing else. A manager later gives each
subsystem a `Scope` and asks each mark to bind its `Method` there. Closing the scope undoes it all.
"""
