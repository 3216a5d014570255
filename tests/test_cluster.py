"""A real Ray cluster of two nodes on this machine."""

import os
import signal

import pytest

from graphfnd import Project
from graphfnd.workers import spread
from tests import ray_cluster
from tests.helpers import load_sample


@pytest.fixture(scope="module")
def cluster():
    with ray_cluster.running() as cluster:
        cluster.add_node(**ray_cluster.NODE, num_gpus=2)  # Ray takes its word for it.
        yield cluster


def test_a_cluster_gives_the_scores_of_one_process(cluster, neo4j, new_project, tmp_path, monkeypatch):
    alone = new_project(neo4j)
    load_sample(alone)
    results = []
    for project in (alone, Project(alone.folder, ray=cluster.address)):
        monkeypatch.setenv("GRAPHFND_CACHE", str(tmp_path / f"cache-{len(results)}"))
        monkeypatch.setattr("graphfnd.encode.encoders._TEXTS_PER_TASK", 50)
        monkeypatch.setattr("graphfnd.detect.scoring._STORIES_PER_TASK", 15)
        project.train()
        results.append([*project.detect().sort_values("id").p_fake, *project.evaluate(folds=2).predictions.p_fake])
    assert results[1] == pytest.approx(results[0], abs=1e-4)


def test_a_killed_worker_loses_nothing(cluster, tmp_path):
    def work(number, marker):
        import time

        import ray

        if number == 3 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.3)
        return number, ray.get_runtime_context().get_node_id()

    results = spread(work, range(12), tmp_path / "killed", address=cluster.address, device="cpu")
    numbers, nodes = zip(*results, strict=True)
    assert numbers == tuple(range(12)) and len(set(nodes)) == 2 and (tmp_path / "killed").exists()


def test_a_task_sees_only_the_gpu_that_it_was_given(cluster):
    seen = spread(lambda _: os.environ.get("CUDA_VISIBLE_DEVICES"), range(2), address=cluster.address)
    assert set(seen) <= {"0", "1"}
