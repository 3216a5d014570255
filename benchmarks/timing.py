import time

import numpy as np

from graphfnd import Project


def seconds(work, repeats=1):
    """The best of `repeats`."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def compare(what, ours, peer, theirs, repeats=3):
    """The best time of each, taking turns."""
    own_time, peers_time = np.min([(seconds(ours), seconds(theirs)) for _ in range(repeats)], 0)
    report(what, own_time, peer, peers_time)


def report(what, ours, peer, theirs):
    print(f"{what}: {ours:.3g} s; {peer}: {theirs:.3g} s; {theirs / ours:.2f}x as fast", flush=True)


def loaded(data, scratch, name):
    """A project with one public set, shared by the comparisons of a run."""
    project = Project(scratch / name)
    if not project.folder.exists():
        images = data / "pheme-images" if name == "pheme-veracity" else None
        project.ingest(name.partition("-")[0], data / name, images=images)
    return project
