"""What the other domains' labels do for a domain that has few of its own. Prints macro-F1 in percent.

For each domain and seed, a stratified sample of its stories is labelled and the rest of them are tested.
"""

import argparse
import itertools

import numpy as np
import polars as pl

from graphfnd import Project
from graphfnd.detect.base import Goal
from graphfnd.detect.registry import detector_class, settings_for
from graphfnd.evaluate.metrics import measure
from graphfnd.evaluate.presence import presence
from graphfnd.evaluate.splits import split_off
from graphfnd.project import workspace_of


def trials(space, options):
    graph = space.graph()
    rows, fields = graph.labelled, presence(graph) | {"text": graph.stories["text"].is_not_null().to_numpy()}
    for field in options.having:
        rows = rows[fields[field][rows]]
    if options.domain:
        rows = rows[np.isin(graph.domains[rows], options.domain)]
    changes = dict(pair.split("=") for pair in options.set)
    domains = sorted(set(graph.domains[rows].tolist()))
    for labels, domain, seed in itertools.product(options.labels, domains, range(options.seeds)):
        own, others = rows[graph.domains[rows] == domain], rows[graph.domains[rows] != domain]
        tests, few = split_off(graph, own, labels / len(own), seed)
        for title in options.compare:
            model, _, scope = title.partition("@")
            name, _, variant = model.partition(":")
            visible = graph.labelled_only(few if scope == "alone" else np.r_[few, others])
            settings = settings_for(name, None, changes | ({"variant": variant} if variant else {}))
            detector, _ = detector_class(name).fit(visible, settings, Goal(seed, validates=False), space.encoders)
            figure = measure(graph.labels[tests], detector.score(visible, tests, space.encoders))["macro_f1"]
            yield {"labels": labels, "domain": domain, "seed": seed, "model": title, "macro_f1": 100 * figure}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project")
    parser.add_argument("--compare", nargs=2, default=["fusion", "fusion@alone"], metavar="MODEL[@alone]")
    parser.add_argument("--labels", nargs="+", type=int, default=[24, 48])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--having", nargs="+", default=[])
    parser.add_argument("--domain", nargs="+")
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    with Project(options.project) as project:
        table = pl.DataFrame(list(trials(workspace_of(project), options))).pivot("model", values="macro_f1")
    gain = pl.col(options.compare[0]) - pl.col(options.compare[1])
    summary = table.group_by("labels", "domain", maintain_order=True).agg(
        pl.mean(*options.compare), gain=gain.mean(), standard_error=gain.std() / pl.len().sqrt()
    )
    print(summary.write_csv(float_precision=1))


if __name__ == "__main__":
    main()
