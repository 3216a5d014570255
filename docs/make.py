"""`make docs`: writes the two reference pages from the code, and the tutorial's output by running it."""

import inspect
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from graphfnd import Project
from graphfnd.cli import main

_COMMON = ("--project", "--neo4j", "--device", "--ray", "--format", "--limit")
_NOTE = "`make docs` writes this page from the code."


def commands(group=main, prefix="graphfnd"):
    for name, command in group.commands.items():
        yield f"{prefix} {name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")


def verbs():
    own = vars(Project).items()
    return {name: verb for name, verb in own if inspect.isfunction(verb) and not re.match("_(?!_init)", name)}


def command_page():
    common, sections = _options(main.commands["detect"], lambda name: name in _COMMON), []
    for name, command in commands():
        usage = " ".join([name, *command.collect_usage_pieces(click.Context(command))[1:]])
        rows = _options(command, lambda _: True)
        shared = [f"`{option}`" for option, row in rows.items() if row == common.get(option)]
        text = re.sub(r"\x08\n(.*)", r"```text\n\1\n```", inspect.cleandoc(command.help), flags=re.DOTALL)
        own = [row for option, row in rows.items() if row != common.get(option)]
        sections += [f"## `{usage}`", text, _table(own), f"Also {', '.join(shared)}." if shared else ""]
    intro = f"{_NOTE} `--help` prints the same. Many commands have these options:"
    return "\n\n".join(filter(None, ["# Commands", intro, _table(common.values()), *sections])) + "\n"


def verb_page():
    sections = []
    for name, verb in verbs().items():
        signature = inspect.signature(verb)
        given = [one.replace(annotation=one.empty) for one in list(signature.parameters.values())[1:]]
        title, returned = ("Project", "") if name == "__init__" else (name, f" -> {signature.return_annotation}")
        sections += [f"## `{title}`", f"`{title}{inspect.Signature(given)}{returned}`", inspect.getdoc(verb)]
    intro = f"{_NOTE} [Python](python.md) shows them in use, and `graphfnd.results` declares what they return."
    return "\n\n".join(["# Python verbs", intro, *sections]) + "\n"


def with_output(page):
    """Each `$` line of the page's console blocks, followed by what it prints now."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GRAPHFND_")}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])

    def run(line):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        printed = subprocess.run(line[2:], shell=True, check=True, cwd=folder, env=environment, **streams).stdout
        return f"{line}\n{printed.replace(folder + os.sep, '')}"

    def block(found):
        return f"```console\n{''.join(map(run, re.findall(r'^[$] .*', found[1], re.MULTILINE)))}```"

    with tempfile.TemporaryDirectory() as folder:
        return re.sub(r"```console\n(.*?)```", block, page, flags=re.DOTALL)


def _options(command, is_wanted):
    options = [one for one in command.params if isinstance(one, click.Option) and is_wanted(one.opts[0])]
    records = {one.opts[0]: one.get_help_record(click.Context(command)) for one in options}
    return {name: (f"`{usage}`", re.sub(r"\s+", " ", text)) for name, (usage, text) in records.items()}


def _table(rows):
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join(["| Option | |", "|---|---|", *lines]) if lines else ""


if __name__ == "__main__":
    here = Path(__file__).parent
    (here / "commands.md").write_text(command_page(), encoding="utf-8")
    (here / "verbs.md").write_text(verb_page(), encoding="utf-8")
    (here / "tutorial.md").write_text(with_output((here / "tutorial.md").read_text("utf-8")), encoding="utf-8")
