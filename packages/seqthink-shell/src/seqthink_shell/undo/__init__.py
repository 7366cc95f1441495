"""The journal of changes, and all that writes to it or takes a change back."""
