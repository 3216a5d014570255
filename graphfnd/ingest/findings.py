"""An ingest's report in sentences."""

from collections.abc import Iterator
from itertools import takewhile

from graphfnd.results import IngestReport

_EXAMPLES_SHOWN = 5


def findings(report: IngestReport) -> Iterator[str]:
    for note in report.notes:
        yield f"Note: {note}"
    for change in report.corrections[:_EXAMPLES_SHOWN]:
        old, new = _where_they_differ(change["old"], change["new"])
        yield f"Corrected: {change['id']}, {change['field']}: {old!r} is now {new!r}."
    if len(report.corrections) > _EXAMPLES_SHOWN:
        yield f"{len(report.corrections):,} corrections in all; --format json lists them."
    for conflict in report.conflicts[:_EXAMPLES_SHOWN]:
        yield f"Conflict: {conflict['id']}, {conflict['field']}: {conflict['outcome']}."
    if len(report.conflicts) > _EXAMPLES_SHOWN:
        yield f"{len(report.conflicts):,} conflicts in all; --format json lists them."
    for place, reason in report.rejected[:_EXAMPLES_SHOWN]:
        yield f"Rejected: {place}: {reason}"
    if report.rejected:
        yield (
            f"{len(report.rejected):,} rejected"
            + (f", listed in {report.rejected_file}" if report.rejected_file else ".")
        )
    if report.dry_run:
        yield "Dry run: nothing was written."


def _where_they_differ(*texts: str) -> list[str]:
    start = max(0, len(list(takewhile(lambda pair: pair[0] == pair[1], zip(*texts, strict=False)))) - 30)
    return ["…" * bool(start) + text[start : start + 80] + "…" * (len(text) > start + 80) for text in texts]
