"""The design's rules that the import linter cannot see."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_only_the_store_and_analysis_name_a_query():
    naming = re.compile(r"session\.(read|read_each|load|write|fetch|execute|script)\(|queries\.load\(")
    packages = {
        path.relative_to(ROOT).parts[1]
        for path in ROOT.glob("graphfnd/**/*.py")
        if naming.search(path.read_text("utf-8"))
    }
    assert packages == {"store", "analysis"}
