"""What the subcommands that every server shares do for this one. So far that is `doctor`."""
