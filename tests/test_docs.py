"""The docs' examples run, and nothing that users can type is left out of them."""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from docs import make
from graphfnd import Project, sample, story_loader
from graphfnd.cli import main
from graphfnd.detect import registry
from graphfnd.detect.registry import DETECTORS, detector_class, settings_for
from graphfnd.ingest.request import Options
from graphfnd.settings import Job
from graphfnd.store import queries
from tests.helpers import QUICK, picture, write
from tests.ingest import layouts
from tests.posts import exports

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
GENERATED = {"commands.md": make.command_page, "verbs.md": make.verb_page}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.fixture(scope="module")
def workplace(tmp_path_factory, encoder):
    """The demo's project, and the files that the examples name."""
    folder = tmp_path_factory.mktemp("docs")
    sample.write_demo(files := folder / "demo/sample")
    news, engagements = sample.make(stories=300, users=900, sharers=25)
    news.drop("label").write_csv(folder / "news.csv")
    engagements.write_csv(folder / "engagements.csv")
    write(folder / "graphfnd-project/graphfnd.toml", f"encoder = '{encoder}'\n" + blocks("jobs.md", "toml")[0])
    project = Project(folder / "graphfnd-project")
    project.ingest("posts", files / "posts.csv", by="thread", columns={"domain": "topic"})
    project.ingest("table", files / "checked.csv")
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
    commands = [name for name, command in make.commands() if not isinstance(command, click.Group)]
    settings = [
        name for model in DETECTORS for name in detector_class(model).Settings.__struct_fields__ if name != "variant"
    ]
    names = [*queries.names("analysis"), *queries.names("pools"), *settings, *Job.__struct_fields__]
    everything = "".join(text for page, text in PAGES.items() if page not in GENERATED)
    assert not [name for name in (*commands, *(f"`{name}`" for name in names)) if name not in everything]


@pytest.mark.parametrize("page", GENERATED)
def test_the_reference_is_up_to_date(page):
    assert PAGES[page] == GENERATED[page](), "Run `make docs`."


def test_every_option_and_public_parameter_is_explained():
    unexplained = [
        (name, option.name)
        for name, command in make.commands()
        for option in command.params
        if isinstance(option, click.Option) and not option.help
    ]
    for verb in (*make.verbs().values(), story_loader):
        names = [*inspect.signature(verb).parameters, *(Options.__annotations__ if verb is Project.ingest else ())]
        unexplained += [(verb.__name__, name) for name in names if name != "self" and f"`{name}`" not in verb.__doc__]
    assert not unexplained


def test_the_tutorial_runs_and_prints_the_same_counts(workplace, encoder, tmp_path, monkeypatch):
    """The page was made with the real encoder, so its scores differ."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(workplace / "demo", "demo")
    write(Path("graphfnd-project/graphfnd.toml"), f"encoder = '{encoder}'\n" + blocks("tutorial.md", "toml")[0])
    steps = re.findall(r"(?m)^\$ graphfnd (?!demo)(.*)\n((?:[^$].*\n)*)", "".join(blocks("tutorial.md", "console")))
    assert len(steps) > 10
    for line, printed in steps:
        result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == 0 and (result.stdout == printed or not line.startswith("ingest")), line


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for target in re.findall(r"\]\((?!https:)([^)#]+)", text):
            assert (ROOT / ("" if page == "README.md" else "docs") / target).exists(), (page, target)
