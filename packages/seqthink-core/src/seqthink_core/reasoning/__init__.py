"""What one step does to its session, and what follows from the steps so far."""
