"""The command line that every server has: its settings and shared subcommands. Light to import."""
