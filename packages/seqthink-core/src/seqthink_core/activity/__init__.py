"""What really happened: requests, commands, test runs and changes to files."""
