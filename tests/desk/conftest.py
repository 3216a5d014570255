import shutil

import pytest

from graphfnd import Project
from tests.desk.desks import fill, new_folder


@pytest.fixture(scope="session")
def trained_folder(tmp_path_factory, encoder):
    with Project(new_folder(tmp_path_factory.mktemp("desk"), encoder)) as project:
        fill(project)
    return project.folder


@pytest.fixture
def trained(trained_folder, tmp_path):
    """A copy of one project, in which the stories about storms have scores and no labels."""
    with Project(shutil.copytree(trained_folder, tmp_path / "trained")) as project:
        yield project
