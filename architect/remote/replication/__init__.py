"""Keeping clients' worlds equal to their visible part of the server's.

On the server, a `ComponentDiffer` finds what changed, an encoder for each protocol in use (`RecordEncoder`,
`BlockEncoder`) encodes each change once, and `Replication` gives each client the changes that it may see. On the
client, `Replica` applies them.
"""
