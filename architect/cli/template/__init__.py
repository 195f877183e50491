"""The projects that `architect new` copies, one to a folder."""
