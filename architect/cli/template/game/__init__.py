"""Collect gems, and keep away from enemies. In the comments, "docs/..." names a page of Architect's manual."""
