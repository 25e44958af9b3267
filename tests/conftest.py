import os
import signal

import pytest

# A run in the background starts with Ctrl-C ignored, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_model") and not os.environ.get("REACT_ENGINE_TEST_MODELS"):
        pytest.skip("downloads a real model: set REACT_ENGINE_TEST_MODELS=1 to run it")
