"""The docs' examples run, and nothing that users can type is left out of them."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from graphfnd import Project, sample
from graphfnd.cli import main
from graphfnd.detect import registry
from graphfnd.detect.registry import DETECTORS, detector_class, settings_for
from graphfnd.settings import Job
from graphfnd.store import queries
from tests.helpers import QUICK, picture, write
from tests.ingest import layouts
from tests.posts import exports

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.fixture(scope="module")
def workplace(tmp_path_factory, encoder):
    """The demo's project, and the files that the examples name."""
    folder = tmp_path_factory.mktemp("docs")
    news, engagements = sample.write_demo(folder)
    write(folder / "graphfnd-project/graphfnd.toml", f"encoder = '{encoder}'\n" + blocks("jobs.md", "toml")[0])
    project = Project(folder / "graphfnd-project")
    project.ingest("table", news, engagements=engagements)
    project.train()
    shutil.make_archive(folder / "fakenewsnet", "zip", layouts.fakenewsnet(folder / "unpacked"))
    layouts.pheme_nine(folder / "all-rnr-annotated-threads")
    write(folder / "pictures.csv", f"tweet_id,image\n20,{picture(folder / 'a.jpg').name}\n")
    write(folder / "tweets.jsonl", exports.x_v2())
    write(folder / "shares.csv", "Who,Link\n7,https://news.example/a\n")
    write(folder / "ratings.csv", "host,quality\nnews.example,0.2\n")
    write(folder / "checks.csv", "claim,rating\nThe dam has burst,False\n")
    write(folder / "day-one/graphfnd.toml", f"encoder = '{encoder}'\n")
    layouts.jin(folder / "weibo-jin")
    layouts.jin_topics(folder / "weibo-topics")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh") or blocks(page, "python")])
def test_the_examples_run(page, workplace, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(workplace, tmp_path / "here"))
    brief = {"mmht": {"epochs": 1, "members": 1, "width": 32}, "adose": QUICK["adose"]}
    monkeypatch.setattr(
        registry,
        "settings_for",
        lambda name, preset, changes: settings_for(name, preset, brief.get(name, {}) | changes),
    )
    for line in (line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("graphfnd ")):
        command, _, output = line.partition(" > ")
        _, name, *arguments = shlex.split(command, comments=True)
        if name in ("serve", "schedule"):  # They never end; other tests run them.
            main.commands[name].make_context(name, arguments)
            continue
        result = CliRunner().invoke(main, [name, *arguments], catch_exceptions=False)
        assert result.exit_code == 0, (line, result.stderr)
        if output:
            write(Path(output), result.stdout_bytes)
    for block in blocks(page, "python"):
        exec(block, {})


def test_every_command_query_and_setting_is_documented():
    def commands(group, prefix):
        for name, command in group.commands.items():
            yield from (
                commands(command, f"{prefix} {name}") if isinstance(command, click.Group) else [f"{prefix} {name}"]
            )

    settings = [
        name for model in DETECTORS for name in detector_class(model).Settings.__struct_fields__ if name != "variant"
    ]
    names = [*queries.names("analysis"), *queries.names("pools"), *settings, *Job.__struct_fields__]
    everything = "".join(PAGES.values())
    assert not [
        name for name in (*commands(main, "graphfnd"), *(f"`{name}`" for name in names)) if name not in everything
    ]
