"""Players race for coins. In the comments, "docs/..." names a page of Architect's manual."""
