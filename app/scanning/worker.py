"""What runs inside a worker process, on this machine or on a cluster."""

from collections import OrderedDict
from contextlib import ExitStack
from pathlib import Path

from ganscope.app.casework.case import Case
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings

_REMEMBERED = 1000
_recent: OrderedDict[tuple[str, str], Record] = OrderedDict()


def analyse_files(settings: Settings, paths: list[str], case_path: Path | None = None) -> list[Record]:
    """Identical files are analysed once: their result comes from the case, or from this worker's recent ones."""
    from ganscope.engines.analysis import worker_analyser  # Only workers import torch.

    analyser = worker_analyser(settings)
    records = []
    with ExitStack() as stack:
        case = stack.enter_context(Case(case_path)) if case_path else None

        def known(sha256: str, under: Settings) -> Record | None:
            return _recent.get((sha256, under.key)) or (case.record_of_content(sha256, under.key) if case else None)

        for path in paths:
            records.append(record := analyser.analyse(path, known))
            if record.sha256 and record.status == "ok":
                _recent[record.sha256, settings.key] = record
                if len(_recent) > _REMEMBERED:
                    _recent.popitem(last=False)
    return records
