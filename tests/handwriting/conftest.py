import cv2
import numpy as np
import pytest

from mlpviz.handwriting.examples import write
from mlpviz.handwriting.pen import draw_strokes


@pytest.fixture(scope="session", autouse=True)
def one_opencv_thread():
    cv2.setNumThreads(1)


@pytest.fixture(scope="session")
def cover():
    """Writes text, and gives the share of each pixel that the ink covers."""

    def written(text="427", size=(400, 240), at=(50, 70), height=100, pen=6, **style):
        return draw_strokes(write(text, *at, height, **style), size, pen).astype(np.float32) / 255

    return written
