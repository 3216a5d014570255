"""A real Ray cluster on loopback."""

import os
from contextlib import contextmanager
from unittest import mock

NODE = {"num_cpus": 1, "object_store_memory": 1 << 30, "node_ip_address": "127.0.0.1"}


@contextmanager
def running():
    """With one node; `cluster.add_node(**NODE)` adds another."""
    # The second setting makes Ray use loopback, on Linux too.
    with mock.patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"):
        import ray
        from ray.cluster_utils import Cluster

        # The dashboard's process asks cloud metadata addresses where it runs, even with usage statistics off.
        with mock.patch("ray._private.node.Node.start_api_server"):
            cluster = Cluster(initialize_head=True, head_node_args=NODE | {"include_dashboard": False})
            try:
                yield cluster
            finally:
                ray.shutdown()
                cluster.shutdown()
