"""The page that shows what the sorter sees. It needs the `web` extra."""
