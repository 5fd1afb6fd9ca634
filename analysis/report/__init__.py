"""One offline HTML page about a run, several runs or a sweep."""

from collections.abc import Sequence
from pathlib import Path

from ...core.errors import InputError
from ...core.outputs import Folder, check_files, write_files
from ...core.run_folder import REPORT
from ..run import Run
from ..sources import load
from ..sweep import Sweep

Reported = str | Path | Run | Sweep
MOST_BYTES = 15_000_000
_ATTEMPTS = 6


def write_report(
    sources: Reported | Sequence[Reported], out: str | Path | None = None, *, force: bool = False
) -> Path:
    """Write the report, by default as `report.html` in the first folder, and return its path."""
    from .runs import RunsReport
    from .sweeps import SweepReport

    loaded = [load(one) for one in ([sources] if isinstance(sources, Reported) else sources)]
    runs = [one for one in loaded if isinstance(one, Run)]
    if not loaded or (len(loaded) > 1 and len(runs) < len(loaded)):
        raise InputError("a report is of one or more runs, or of one sweep by itself")
    path = loaded[0].path / REPORT if out is None else Path(out)
    if path.suffix.lower() not in (".html", ".htm") and not path.is_dir():
        raise InputError(f"a report is a web page, so its name ends in .html: not {path}")
    folder = Folder(loaded[0].path)
    if out is None:
        folder.check([REPORT], force=force)
    else:
        check_files([path], force=force)
    report = SweepReport(loaded[0]) if isinstance(loaded[0], Sweep) else RunsReport(runs)
    # Users' texts make a sample's size hard to foresee, so a page that is too large is made again.
    share = 1.0
    for _ in range(_ATTEMPTS):
        if (size := len((text := report.html(share)).encode())) < MOST_BYTES:
            break
        share *= MOST_BYTES / size / 2
    if out is None:
        folder.write(REPORT, text)
    else:
        write_files({path: text})
    return path
