"""The command line: parse, call `Project`, print. No data library is imported until a command runs."""

import click

from graphfnd.cli import admitting, asking, claiming, demo, keeping, labelling, loading, measuring, modelling
from graphfnd.cli.common import Commands, project_options


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@project_options
@click.version_option(package_name="graphfnd")
def main() -> None:
    """Find likely misinformation from what a story says and from who spreads it."""


for module in (demo, loading, modelling, labelling, claiming, measuring, asking, keeping, admitting):
    for command in module.COMMANDS:
        main.add_command(command)
