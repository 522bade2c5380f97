"""The `sortbin` command, and the subcommands that run on the board."""
