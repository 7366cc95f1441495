"""The command line that every server has. Light to import.

`main` parses the words, and either serves or runs a subcommand. The subcommands that all servers share are in
`commands` (using the tools from a terminal) and `client_commands` (mounting the server in a client).
"""
