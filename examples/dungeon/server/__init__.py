"""The rules. Clients only ask."""
