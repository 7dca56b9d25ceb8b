"""The local supervisor, its child processes and its clients."""
