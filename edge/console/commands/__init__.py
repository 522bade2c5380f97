"""The console's commands. `table` lists them."""
