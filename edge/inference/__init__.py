"""Model files, and the stages that run them."""
