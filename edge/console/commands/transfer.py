"""Collecting pictures, and getting them and the records off the bin."""

import base64
import zlib

from msgspec.structs import replace

from edge.console.seat import Seat
from edge.console.talk import WAIT, Facts, Talk, agrees
from edge.errors import SortbinError
from edge.phrases import _
from edge.records.exports import STICK_FOLDER, content_of, deliver, size_of
from edge.records.inbox import any_case
from edge.service.exporting import exports_of
from edge.typed import Words

_DEFAULT_MB, _MOST_MB = 200, 20_000
_PAGE, _PIECE_BYTES = 100, 12_000


def collect(seat: Seat, words: Words) -> Talk[None]:
    desk, keeper = seat.desk, seat.desk.keeper
    if words.maybe("delete"):
        if (yield from agrees(_("Delete the collected pictures? Pull them first."))):
            with keeper.working:
                keeper.collection.clear()
    elif words:
        keyword = words.maybe("on", "yes", "off", "no")
        quota = _DEFAULT_MB * (keyword in ("on", "yes")) if keyword else words.number(0, _MOST_MB)
        words.maybe("mb")
        words.end()
        desk.change(_("Collecting up to {:g} MB.", quota), lambda index: replace(index, collect_mb=quota))
    with keeper.working:
        used_mb, count = keeper.collection.used_bytes().total() / 1e6, len(keeper.collection.files())
    yield Facts({"pictures": count, "used_mb": used_mb, "quota_mb": (quota := desk.now.index.collect_mb)})
    yield _("Collecting up to {:g} MB.", quota) if quota else _("Not collecting.")
    yield _("{} pictures take {:.1f} MB.", count, used_mb)


def usb(seat: Seat, words: Words) -> Talk[None]:
    words.end()
    stick = seat.desk.stick
    if not (stick and stick.is_dir()):
        raise SortbinError(_("No USB stick is found. Plug in one with FAT or exFAT, wait ten seconds, and try again."))
    exports, folder = exports_of(seat.desk.keeper, words.language), any_case(stick / STICK_FOLDER)
    yield _("Copying {} files. Leave the stick in.", len(exports))
    pause_ns = seat.desk.clock()
    for name, source in exports.items():
        try:
            deliver(folder, name, size_of(source), lambda source=source: content_of(source))  # type: ignore[misc]
        except OSError as error:
            raise SortbinError(_("The stick refused: {}. Make room on it, or try another.", error.strerror)) from None
        if seat.desk.clock() > pause_ns + 10**9:
            yield WAIT
            pause_ns = seat.desk.clock()
    yield _("Done. Take the stick out, and give it to 'sortbin pull'.")


def files(seat: Seat, words: Words) -> Talk[None]:
    """From the first file, this takes a fresh snapshot for `read`."""
    desk, first = seat.desk, words.whole_number(0, 10**9) if words else 0
    if not first:
        desk.exports = list(exports_of(desk.keeper, words.language).items())
    page = [(name, size_of(source)) for name, source in desk.exports[first : first + _PAGE]]
    yield Facts({"files": page, "count": len(desk.exports)})
    yield _("{} files. Use 'sortbin pull', or type usb.", len(desk.exports))


def read(seat: Seat, words: Words) -> Talk[None]:
    exports = seat.desk.exports
    (name, source), offset = exports[words.whole_number(0, len(exports) - 1)], words.whole_number(0, 10**10)
    piece = content_of(source)[offset : offset + _PIECE_BYTES]
    data = base64.b64encode(zlib.compress(piece)).decode()  # which has a checksum
    yield Facts({"name": name, "offset": offset, "data": data})
    yield _("{} bytes.", len(piece))
