from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference_data():
    """The folder of reference data beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return folder


@pytest.fixture(scope="session")
def penguins_csv():
    return ROOT / "examples" / "penguins.csv"


@pytest.fixture(scope="session")
def client():
    """Two worker processes of one thread each, on loopback."""
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected
