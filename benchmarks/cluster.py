"""Encoding, scoring and folds on a Ray cluster of one node and of two. Each node is held to one core."""

import os
import pickle
import tempfile
from contextlib import contextmanager
from unittest import mock

import numpy as np

from benchmarks.timing import loaded, seconds
from graphfnd import Project
from graphfnd.detect.scoring import score_table
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.pretrained import DEFAULT_TEXT_MODEL, TextModel
from graphfnd.encode.sentences import first_sentences
from graphfnd.project import workspace_of
from graphfnd.workers import spread
from tests import ray_cluster

_MODEL = TextModel(DEFAULT_TEXT_MODEL, 16)


def scaling(data, scratch):
    project = loaded(data, scratch, "fakenewsnet")
    reading = seconds(workspace_of(Project(project.folder)).graph)
    project.train()
    graph, cores = workspace_of(project).graph(), sorted(os.sched_getaffinity(0))
    print(f"Reading the graph, never spread: {reading:.1f} s; sent to each task: {len(pickle.dumps(graph)) >> 20} MB")
    _measure("One process, all cores", project)
    with _on_cores(cores[:1]), ray_cluster.running() as cluster:
        for nodes in (1, 2):
            if nodes == 2:
                with _on_cores(cores[1:2]):
                    cluster.add_node(**ray_cluster.NODE)
            list(spread(_warm_up, range(2 * nodes), address=cluster.address))
            _measure(f"Ray, {nodes} of {len(cores)} cores", Project(project.folder, ray=cluster.address))


def _measure(where, project):
    graph, model = workspace_of(project).graph(), workspace_of(project).models.get()
    sentences = list(dict.fromkeys(sentence for text in graph.texts for sentence in first_sentences(text, 2)))[:8192]
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, GRAPHFND_CACHE=cache):
        if workspace_of(project).encoders.ray is None:
            Encoders(workspace_of(project).place).texts(["Warming up"], _MODEL)
        encoding = seconds(lambda: workspace_of(project).encoders.texts(sentences, _MODEL))
    scoring = seconds(lambda: score_table(graph, np.arange(32_768) % len(graph), model, workspace_of(project).encoders))
    folds = seconds(lambda: project.evaluate(folds=4))
    print(f"{where}: 8,192 sentences {encoding:.1f} s, 32,768 scores {scoring:.1f} s, four folds {folds:.1f} s")


def _warm_up(_):
    from graphfnd.detect.fusion import detector  # noqa: F401
    from graphfnd.encode import transformer

    transformer.encode(["Warming up"], _MODEL, "cpu")


@contextmanager
def _on_cores(cores):
    """Processes started within keep these cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    yield
    os.sched_setaffinity(0, before)
