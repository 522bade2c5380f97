"""The recipes that come with sortbin. The first line of each says what it is."""

from pathlib import Path

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("recipes").glob("*.toml"))}
