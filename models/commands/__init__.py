"""Subcommands that need the `[host]` extra."""
