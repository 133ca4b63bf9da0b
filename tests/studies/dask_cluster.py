import pytest


def local_cluster(**options):
    """On loopback and on free ports, so that tests which run at once do not collide."""
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=50,
        **options,
    )
