import copy
import os
import shutil
import string

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from graphfnd import Project
from graphfnd.cli import main
from tests import helpers, neo4j_server

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_FITS = {}


def unavailable(reason):
    """A developer's machine may lack a server or a browser. CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all that need Neo4j, since a server is slow until it has warmed up."""
    for item in items:
        if "running_neo4j" in item.fixturenames or "neo4j" in item.name.partition("[")[2]:
            item.add_marker(pytest.mark.xdist_group("neo4j"))
    items.sort(key=lambda item: "cut_by_a_restart" in item.name)  # It leaves the server cold.


@pytest.fixture(autouse=True)
def remembered_fits(request, monkeypatch):
    """Most tests of what surrounds a model train the same one, so it is fitted once for each distinct input."""
    if request.path.parent.name not in ("workflows", "jobs", "store", "desk"):
        return
    from graphfnd.detect.fusion.detector import Fusion

    fit = Fusion.fit

    def remembered(graph, settings, goal, encoders):
        tables = (graph.stories, graph.users.with_row_index(), graph.engagements.cast({"kind": str}))
        rows = (np.sort(table.hash_rows().to_numpy()).tobytes() for table in tables)
        key = *rows, graph.labels.tobytes(), settings, repr(goal)
        if key not in _FITS:
            fitted, validation = fit(graph, settings, goal, encoders)
            _FITS[key] = copy.deepcopy(fitted.state()), fitted.notes, validation
        state, notes, validation = copy.deepcopy(_FITS[key])
        fitted = Fusion.restore(settings, state)
        fitted.notes = notes
        return fitted, validation

    monkeypatch.setattr(Fusion, "fit", remembered)


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("GRAPHFND_", "NEO4J_"))]:
            patch.delenv(name)
        # `job run` lowers its process's priority, and here that process is pytest.
        patch.setattr("graphfnd.cli.keeping._yield_to_people", lambda: None)
        patch.setenv("GRAPHFND_CACHE", str(tmp_path_factory.mktemp("cache")))
        # A server that lives for minutes spends more on its best compiler than it gains.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        yield


@pytest.fixture(scope="session")
def running_neo4j():
    try:
        with neo4j_server.running() as server:
            yield server
    except neo4j_server.UnavailableError as error:
        unavailable(str(error))


@pytest.fixture
def neo4j(running_neo4j, monkeypatch):
    running_neo4j.wipe()
    monkeypatch.setenv("NEO4J_PASSWORD", running_neo4j.password)
    return running_neo4j


@pytest.fixture(scope="session")
def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser") or unavailable("Chromium is not on PATH.")


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A small untrained BERT in a folder. Its vectors still tell texts apart."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    words = sorted({word for text in helpers.sample()[0]["text"] for word in text.lower().split() if word.isalpha()})
    letters = string.ascii_lowercase + string.digits
    tokens = dict.fromkeys(
        ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters, *(f"##{c}" for c in letters)]
    )
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(tokens), **shape)).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def new_project(tmp_path, encoder):
    made = []

    def make(neo4j=None):
        folder = tmp_path / f"project-{len(made)}"
        folder.mkdir()
        (folder / "graphfnd.toml").write_text(
            f"encoder = '{encoder}'\n" + (f"neo4j = '{neo4j.uri}'\n" if neo4j else "")
        )
        made.append(Project(folder))
        return made[-1]

    yield make
    for project in made:
        project.close()


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture(params=["embedded", "neo4j"])
def either(request, new_project):
    """An empty project, once on each engine."""
    return new_project(request.getfixturevalue("neo4j") if request.param == "neo4j" else None)


@pytest.fixture
def cli():
    def run(project, *arguments):
        return CliRunner().invoke(
            main, ["--project", str(project.folder), *map(str, arguments)], catch_exceptions=False
        )

    return run
