"""What the tools do to the record, from a checked call to its reply."""
