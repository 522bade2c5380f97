"""A bin's models, rig file, calibration and settings as one zip, which a push restores."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from edge.archives import DAMAGE, Archive, zipped
from edge.errors import SortbinError
from edge.phrases import _
from edge.records.index import Index, Profile
from edge.records.memory import Memory
from edge.records.store import digest_of, parse_index

MAX_BYTES = 256 << 20  # of the file, and of all that it unpacks to
OWN_PROFILE = "before-restore"

_INDEX, _MAX_INDEX_BYTES = "index.json", 1 << 20


def pack_backup(memory: Memory) -> bytes:
    """The same settings give the same bytes. The PIN is left out, since anyone may pull a backup."""
    with memory.lock:
        index = replace(memory.now.index, undo=(), pin=None, taken=(), card=(), notices=())
        contents = [memory.store.read(digest, _("stored file")) for digest in sorted(index.digests)]
    if memory.fixed_rig:
        index, contents = replace(index, rig=digest_of(memory.fixed_rig[1])), [*contents, memory.fixed_rig[1]]
    return zipped({_INDEX: msgspec.json.encode(index), **{digest_of(content): content for content in contents}})


def parse_backup(content: bytes, path: Path) -> tuple[Index, list[bytes]]:
    with suppress(*DAMAGE, KeyError, ValueError):
        archive = Archive(content, MAX_BYTES)
        index = parse_index(archive.take(_INDEX, _MAX_INDEX_BYTES), path)
        contents = [archive.take(digest) for digest in index.digests]
        if set(map(digest_of, contents)) == index.digests:
            return index, contents
    raise SortbinError(_("The backup {} is cut off or damaged. Copy it again from the original.", path))


def restored(index: Index, backup: Index) -> Index:
    """Take a backup's settings. The bin's models and profiles stay; its rig and calibration are one undo away."""
    own = index.profiles | ({OWN_PROFILE: Profile(index.model, index.choices)} if index.model else {})
    theirs = {
        f"{name} (backup)" if own.get(name, each) != each else name: each for name, each in backup.profiles.items()
    }
    index = replace(index, profiles=theirs | own)
    index = index.with_model(backup.model, *backup.models) if backup.model else index
    return replace(
        index.calibrated("backup", backup.calibration, backup.rig), choices=backup.choices, language=backup.language
    )
