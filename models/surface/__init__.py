"""Training and scoring models of continuous surfaces."""
