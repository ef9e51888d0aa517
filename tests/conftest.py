import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of public test data: mnist/, handwriting/, pages/, strokes/, image-formats/ and tables/."""
    if not os.environ.get("MLPVIZ_TEST_DATA"):
        pytest.skip("MLPVIZ_TEST_DATA is not set")
    return Path(os.environ["MLPVIZ_TEST_DATA"])
