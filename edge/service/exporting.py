"""All that can be pulled off a bin."""

from pathlib import Path

from edge.errors import printable
from edge.names import folder_name
from edge.phrases import in_language
from edge.records.backup import pack_backup
from edge.records.inbox import BACKUP_SUFFIX, MODEL_SUFFIX
from edge.records.lot_sheet import sheet_of
from edge.records.store import digest_of
from edge.service.keeper import Keeper


def exports_of(keeper: Keeper, language: str) -> dict[str, Path | bytes]:
    """Return files by their names in a pulled folder, the small and precious first."""
    keeper.save_lots_if_possible()
    store, backup = keeper.memory.store, pack_backup(keeper.memory)
    log = "".join(f"{each.time} {printable(in_language(each.text, language))}\n" for each in keeper.events())
    found: dict[str, Path | bytes] = {"lots.csv": sheet_of(keeper.ledger.lots()), "log.txt": log.encode()}
    if defects := keeper.defects.as_csv():
        found["defects.csv"] = defects
    for entry in keeper.memory.now.index.models:
        if entry.taught:
            found[f"taught/{folder_name(entry.name)}-{entry.digest[:8]}{MODEL_SUFFIX}"] = store.path_of(entry.digest)
    found[f"backups/{digest_of(backup)[:8]}{BACKUP_SUFFIX}"] = backup
    pictures = [*keeper.defects.pictures(), *keeper.collection.files()]
    return found | {path.relative_to(store.state).as_posix(): path for path in pictures}
