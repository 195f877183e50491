"""The window. It draws what the server sends, and asks for what the player wants."""
