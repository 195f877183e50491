"""The manager, and what it needs to boot: conf, the project's modules, plugins, subsystems and services."""
