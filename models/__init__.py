"""The host side: photo sets, recipes, training, evaluation and export."""
