"""Each comparison, side by side in one run: `python -m benchmarks.speed DATA [NAME...]`.

DATA holds the unpacked public sets, in folders named as in docs/figures.md.
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks import cluster, commands, coordination, desk, encoding, feed, ingest, learning, matching, posts, queries

COMPARISONS = {
    "ingest": ingest.embedded,
    "tables": ingest.own_tables,
    "posts": posts.million,
    "ingest-neo4j": ingest.neo4j,
    "matching": matching.many_checks,
    "feed": feed.live,
    "coordination": coordination.groups,
    "text": encoding.text,
    "integers": encoding.integers,
    "images": encoding.images,
    "mmht": learning.mmht,
    "mmht-cold": commands.mmht_from_cold,
    "selection": learning.selection,
    "fusion": learning.fusion,
    "queries": queries.named,
    "ray": cluster.scaling,
    "desk": desk.latency,
    "commands": commands.commands,
    "job-neo4j": commands.job_on_neo4j,
    "ma-2016": commands.ma_2016,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(COMPARISONS):
        sys.exit(f"Usage: make bench DATA=FOLDER [ONLY='NAME...'], with names from: {' '.join(COMPARISONS)}")
    os.environ.pop("GRAPHFND_NEO4J_URI", None)
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or COMPARISONS:
            COMPARISONS[name](Path(sys.argv[1]).absolute(), Path(scratch))
