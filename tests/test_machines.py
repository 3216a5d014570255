"""Memory limits and GPUs, with stand-ins for the control groups and for CUDA."""

from types import SimpleNamespace

import pytest
import torch

from graphfnd.errors import InputError
from graphfnd.neural import pick_device
from graphfnd.project import workspace_of
from graphfnd.store import memory
from tests.helpers import configure, load, write


@pytest.mark.parametrize(
    ("own", "limits"),
    [
        ("0::/\n", {"memory.max": 1 << 30}),
        ("0::/a/b\n", {"a/memory.max": 1 << 30, "a/b/memory.max": "max"}),
        ("5:cpu:/\n4:memory:/docker/abc\n", {"memory/memory.limit_in_bytes": 1 << 30}),
    ],
)
def test_the_engine_takes_half_of_a_containers_memory(tmp_path, monkeypatch, own, limits):
    monkeypatch.setattr(memory, "_OWN_GROUPS", write(tmp_path / "own", own))
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    for name, limit in limits.items():
        write(tmp_path / name, f"{limit}\n")
    assert memory.memory_limits(None)["buffer_pool_size"] == 1 << 29


def test_the_setting_bounds_the_engine(project):
    with workspace_of(configure(project, "graph_memory_gb = 0.25\n")).store.reading() as session:
        assert session._connection.database.buffer_pool_size == 1 << 28


def test_the_engine_takes_little_for_a_small_graph_and_half_for_work_of_unknown_size(project, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=64 << 30))
    monkeypatch.setattr(memory, "_group_limits", list)
    load(project, [{"id": "1", "text": "One"}])
    store = workspace_of(project).store
    sessions = {1.5: store.reading, 32: lambda: store.reading(unbounded=True), 6.5: lambda: store.writing(5 << 30)}
    for gigabytes, opened in sessions.items():
        with opened() as session:
            assert session._connection.database.buffer_pool_size / 2**30 == pytest.approx(gigabytes, abs=0.05)


def test_a_gpu_that_cannot_run_or_is_not_there_is_not_picked(monkeypatch, caplog):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch, "ones", no_kernel)
    pick = pick_device.__wrapped__
    assert pick("auto").type == "cpu" and "no kernel image" in caplog.text
    for name, reason in {"cuda": "no kernel image", "cuda:7": "sees 2 GPUs", "cudaa": "no device"}.items():
        with pytest.raises(InputError, match=reason):
            pick(name)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.zeros(1))
    assert (str(pick("auto")), str(pick("cuda:1"))) == ("cuda", "cuda:1")
