"""Users' names as the names of files, on any system."""

import re
import unicodedata

from edge.errors import SortbinError, is_plain
from edge.phrases import _

_UNSAFE = re.compile(r'[<>:"/\\|?*\ufffd]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))', re.IGNORECASE)


def folder_name(label: str, most: int = 60) -> str:
    """Return the nearest name that every system takes for one plain folder or file."""
    return _UNSAFE.sub("_", "".join(letter if is_plain(letter) else "_" for letter in label[:most])) or "_"


def safe_name(typed: str) -> str:
    """Return a name if it needs no such change."""
    if (name := unicodedata.normalize("NFC", typed)) != folder_name(name, 40):
        raise SortbinError(_("Give a name of up to 40 letters, digits, spaces and hyphens."))
    return name
