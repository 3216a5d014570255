"""The design's rules that the import linter cannot see."""

import re
from pathlib import Path

from graphfnd import Project

ROOT = Path(__file__).parents[1]


def test_project_has_the_documented_verbs_and_no_others():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    documented = {name for cell in re.findall(r"(?m)^\| (`.*?) \|", page) for name in re.findall(r"`(\w+)`", cell)}
    assert {name for name in dir(Project) if not name.startswith("_")} == documented
    assert Project.__bases__ == (object,)


def test_only_the_store_and_analysis_name_a_query():
    naming = re.compile(r"session\.(read|read_each|load|write|fetch|execute|script)\(|queries\.load\(")
    packages = {
        path.relative_to(ROOT).parts[1]
        for path in ROOT.glob("graphfnd/**/*.py")
        if naming.search(path.read_text("utf-8"))
    }
    assert packages == {"store", "analysis"}
