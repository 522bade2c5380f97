"""`sortbin watch`: looking and teaching with a camera alone."""
