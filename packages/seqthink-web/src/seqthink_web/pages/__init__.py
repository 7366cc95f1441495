"""Gets what an address holds, and keeps it while it is fresh."""
