"""Fusion's experts by name, and the setting that chooses among them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from graphfnd.detect.fusion.cascade import Cascade
from graphfnd.detect.fusion.content import Content, Replies
from graphfnd.detect.fusion.expert import Column, Expert
from graphfnd.detect.fusion.guest import Guest
from graphfnd.detect.fusion.nearest import Nearest
from graphfnd.detect.fusion.sharers import Sharers
from graphfnd.detect.fusion.sources import Sources
from graphfnd.detect.fusion.tuning import Tuning
from graphfnd.errors import require_known


@dataclass(frozen=True)
class Entry:
    kind: type[Expert]
    priors: Mapping[str, float] = field(default_factory=dict)  # the scores that the combiner trusts from the start
    needs_sharers: bool = False
    by_default: bool = True
    by_domain: bool = True  # whether it is also fitted on each domain alone


EXPERTS = {
    "wording": Entry(Content, {"wording.words": 2.5, "wording.characters": 2.5}),
    "meaning": Entry(Content, {"meaning": 2.5}),
    "picture": Entry(Content, {"picture": 2.5}),
    "nearest": Entry(Nearest),
    "replies": Entry(Replies, needs_sharers=True),
    "sharers": Entry(Sharers, {"sharers.fitted": 3.0}, needs_sharers=True),
    "cascade": Entry(Cascade, needs_sharers=True),
    "sources": Entry(Sources, {"sources": 3.0}, by_domain=False),
    "mmht": Entry(Guest, by_default=False, by_domain=False),
    "adose": Entry(Guest, by_default=False, by_domain=False),
}

# Where the combiner starts from for a score that its expert's entry does not name, and for the trees, which have none.
_USUAL_PRIOR, _TREES_PRIOR = 0.5, 1.0


def prior_of(column: Column) -> float:
    entry = EXPERTS.get(column.expert)
    return entry.priors.get(column.name, _USUAL_PRIOR) if entry else _TREES_PRIOR


class FusionSettings(Tuning, frozen=True, forbid_unknown_fields=True):
    experts: str = "+".join(name for name, entry in EXPERTS.items() if entry.by_default)

    def __post_init__(self) -> None:
        self.untrained()

    def untrained(self) -> dict[str, Expert]:
        """The chosen experts. Those that are fitted jointly share one."""
        made: dict[str, Expert] = {}
        for name in self.experts.replace(",", "+").split("+"):
            require_known("expert", name, EXPERTS)
            kind = EXPERTS[name].kind
            made.setdefault(kind.joint_name or name, kind(self)).names.append(name)
        return made
