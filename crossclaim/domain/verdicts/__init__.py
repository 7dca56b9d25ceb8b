"""The verdict types, and the rules that select and aggregate labels."""
