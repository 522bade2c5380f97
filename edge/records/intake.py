"""Checking what arrives in the inbox, and keeping what is good."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from edge.errors import SortbinError, printable
from edge.files import read_bytes
from edge.inference import model_file
from edge.keys import flattened
from edge.photo_set import class_name
from edge.phrases import _, joined, translations
from edge.records import backup
from edge.records.inbox import Contents, contents
from edge.records.index import Entry, Index
from edge.records.lot import CHANGE, REFUSAL
from edge.records.memory import Memory, Outfit
from edge.records.store import digest_of
from edge.rig import RIG_FILE


class _MustWaitError(Exception):
    """What is on the card would change the rig, and the bin is sorting."""


class Intake:
    """Only one thread may call it. `note` takes an event's kind and text."""

    def __init__(self, memory: Memory, inbox: Path | None, note: Callable[[str, str], None]) -> None:
        self._memory, self._inbox, self._note = memory, inbox, note
        self._examined: object = None
        self._reasons: list[str] = []
        self.refusal = ""

    def look(self, may_change_rig: bool) -> None:
        """Take whatever is new. A new rig file, and any model that came with it, waits until it may be used."""
        if self._inbox is None:
            return
        try:
            found = contents(self._inbox)
            seen = [(path, path.stat().st_size, path.stat().st_mtime_ns) for paths in found for path in paths]
            if (seen, may_change_rig) == self._examined:
                return
            self._reasons = []
            with self._memory.lock:
                self._examine(found, may_change_rig)
            self._examined = seen, may_change_rig
        except _MustWaitError:
            self._examined, self._reasons = (seen, may_change_rig), [_("A new rig file waits until sorting stops.")]
        except (OSError, SortbinError) as error:  # of the card or the disk, so it is tried again
            self._reasons = [_("Cannot take a push: {}", error)]
        if (refusal := joined(self._reasons)) and refusal != self.refusal:
            self._note(REFUSAL, refusal)
        self.refusal = refusal

    def _examine(self, found: Contents, may_change_rig: bool) -> None:
        for path in found.resets:
            self._reset_pin(f"{path.stat().st_mtime_ns}")
        sizes = [path.stat().st_size for path in (*found.models, *found.backups)]
        if sum(size for size in sizes if size <= backup.MAX_BYTES) > backup.MAX_BYTES:
            raise SortbinError(
                _("The card holds over {} MB of models and backups. Remove some.", backup.MAX_BYTES >> 20)
            )
        models = {path: self._read(path, _("model"), model_file.MAX_BYTES) for path in found.models}
        rig = self._read(found.rigs[0], RIG_FILE, 1 << 20) if found.rigs else None
        read = ((path, self._read(path, _("backup"), backup.MAX_BYTES)) for path in found.backups)
        backups, before = {path: content for path, content in read if content is not None}, self._memory.now.index
        others = [digest_of(content) for content in backups.values()]
        self._take(
            {path: content for path, content in models.items() if content is not None}, rig, others, may_change_rig
        )
        for (path, content), digest in zip(backups.items(), others, strict=True):
            if digest not in before.taken and not may_change_rig:
                raise _MustWaitError
            if digest not in before.taken:
                self._restore(path, content)
            elif digest not in before.card:
                self._commit(self._memory.now.index, [], [_("{} was restored once before, and is not now.", path.name)])

    def _read(self, path: Path, what: str, most: int) -> bytes | None:
        try:
            return read_bytes(path, what, most)
        except SortbinError as error:
            self._refuse(path.name, error)
            return None

    def _refuse(self, name: str, error: SortbinError) -> None:
        self._reasons.append(_("{} was refused. {}", name, error))

    def _reset_pin(self, stamp: str) -> None:
        if stamp not in self._memory.now.index.taken:
            self._memory.change(lambda index: replace(index, pin=None, taken=(*index.taken, stamp)))
            self._note(CHANGE, _("The PIN was removed by a file on the card."))

    def _restore(self, path: Path, content: bytes) -> None:
        try:
            saved, files = backup.parse_backup(content, path)
            text = _("{} was restored. To go back, type undo, and profile use {}.", path.name, backup.OWN_PROFILE)
            index = backup.restored(self._memory.now.index, saved)
            self._commit(replace(index, taken=(*index.taken, digest_of(content))), files, [text])
        except SortbinError as error:
            self._refuse(path.name, error)

    def _take(self, models: dict[Path, bytes], rig: bytes | None, others: list[str], may_change_rig: bool) -> None:
        """Try the rig file and the models together, since each may need the other, and then each alone."""
        memory, before = self._memory, self._memory.now
        new, dropped, notices = self._sift(models)
        card = [digest_of(content) for content in models.values()]
        index = replace(before.index, models=(*before.index.models, *dropped))
        is_new_rig = rig is not None and digest_of(rig) not in index.card
        if memory.fixed_rig and rig not in (None, memory.fixed_rig[1]):
            self._reasons.append(_("The rig file on the card is not used, because sortbin was started with --rig."))
        entries, files = list(new), [*new.values(), *dropped.values(), *filter(None, [rig] * is_new_rig)]
        if rig is not None and is_new_rig and not memory.fixed_rig:
            try:
                with_rig = replace(index, rig=digest_of(rig))
                memory.try_out(with_rig.with_model(entries[-1]) if entries else with_rig, files)
                if not may_change_rig:
                    raise _MustWaitError
                index = with_rig
            except SortbinError as error:
                self._refuse(_("The rig file"), error)
                rig = None
        if entries:
            try:
                index = memory.try_out(index.with_model(entries[-1], *entries), files).index
                index = replace(index, taken=tuple({*index.taken, *(entry.digest for entry in entries)}))
            except SortbinError as error:
                self._refuse(entries[-1].name, error)
        index = replace(index, card=(*card, *others, *([digest_of(rig)] if rig is not None else [])))
        if index != before.index or new:
            after = memory.try_out(index, files)
            self._commit(
                index, [each for each in files if digest_of(each) in index.digests], notices + _effects(before, after)
            )

    def _sift(self, models: dict[Path, bytes]) -> tuple[dict[Entry, bytes], dict[Entry, bytes], list[str]]:
        """Return the models to take, and those that were dropped as old and are to be listed again.

        Each is taken once only, but the card may mend the bin's own damaged copy.
        """
        now, new, dropped, notices = self._memory.now, {}, {}, []
        for path, content in models.items():
            entry = Entry(printable(class_name(path.stem)), digest_of(content))
            in_use = now.index.model and now.index.model.digest == entry.digest
            if entry.digest not in now.index.taken or (in_use and now.model_problem):
                try:
                    model_file.parse(content, path)
                    new[entry] = content
                except SortbinError as error:
                    self._refuse(path.name, error)
            elif entry.digest not in now.index.card and not in_use:
                notices.append(
                    _("{} was taken once before, so it is not used now. Type models to choose it.", path.name)
                )
                if entry.digest not in now.index.digests:
                    dropped[entry] = content
        return new, dropped, notices

    def _commit(self, index: Index, files: list[bytes], notices: list[str]) -> None:
        before = self._memory.now.index
        kept = tuple(map(translations, notices)) or index.notices
        self._memory.change(lambda _index: replace(index, notices=kept), *files)
        if index.rig != before.rig:
            self._note(CHANGE, _("Took a new rig file."))
        if index.model and index.model != before.model:
            self._note(CHANGE, _("Took the model {}.", index.model.name))
        for notice in notices:
            self._note(CHANGE, notice)


def _effects(before: Outfit, after: Outfit) -> list[str]:
    """Say how a push meets what was done on the console."""
    old, new, notices = before.index, after.index, []
    if old.model and old.model.taught and new.model != old.model:
        notices.append(_("A push replaced the taught model {}. It is kept: type rollback to use it.", old.model.name))
    written = flattened(after.table)
    if new.rig != old.rig and (standing := [k for k, v in new.calibration.changes.items() if written.get(k) != v]):
        text = _("Values set on the console stand over the new rig file's: {}. Type rig.", ", ".join(standing))
        notices.append(text)
    return notices
