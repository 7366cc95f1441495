"""Reading, writing, editing and undoing."""
