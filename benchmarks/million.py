"""A million objects on the virtual clock, with faults, pushes and console traffic at random. About 40 minutes."""

import re
import sys
import tempfile
from pathlib import Path

from benchmarks.targets import finish, report
from tests.soaking import Soak


def resident_mb() -> float:
    """Without the libraries' own pages, which the kernel drops and reads again as it likes."""
    return int(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def main(folder: Path, objects: int = 1_000_000, seed: int = 0) -> None:
    soak, sizes_mb = Soak(folder, seed), []
    for tenth in range(1, 11):
        while soak.fates.total() < objects * tenth // 10:
            soak.sort_a_while()
        sizes_mb.append(resident_mb())
        print(f"{soak.fates.total()} objects, {sizes_mb[-1]:.1f} MB", flush=True)
    lots, truth = soak.bin.lots, soak.bin.machine.truth()
    print(f"simulated: {truth.fed} fed in {len(lots)} lots; {dict(soak.events)}\n{dict(soak.fates)}")
    report("verdicts that are not in the ledger", soak.verdicts - sum(lot.objects for lot in lots), 0, 0)
    report("verdicts on nothing, or second ones, outside a fault", soak.false_verdicts, most=0)
    report("objects with no verdict outside a fault", soak.fates["no verdict"], most=0)
    report("  and those that lots with no fault own up to", sum(lot.unsorted for lot in lots if not lot.faults))
    report("memory's growth after the first tenth, MB", max(sizes_mb) - sizes_mb[0])  # the heap settles slowly
    report("  over the second half", max(sizes_mb) - sizes_mb[4], most=1)
    finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *map(int, sys.argv[1:]))
