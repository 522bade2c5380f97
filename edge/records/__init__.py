"""What a bin keeps on its disk: models, the rig file and lot records."""
