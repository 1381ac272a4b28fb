import numpy as np
import pytest

from textbook_vision import plotting
from textbook_vision.boosting import HaarFeatures, roc_curve


def test_a_box_is_drawn_along_the_edges_of_its_pixels():
    (patch,) = plotting.draw_boxes(np.zeros((9, 9)), [[1, 2, 3, 4]]).patches
    assert patch.get_bbox().bounds == (0.5, 1.5, 3, 4)


def test_white_is_where_the_stump_wants_light():
    left_minus_right = HaarFeatures((1, 3), [[[0, 0, 1, 1, 1], [1, 0, 1, 1, -1]]])
    overlay = plotting.draw_feature(left_minus_right, 0, polarity=1).images[-1]
    assert overlay.get_array().tolist() == [[0, 1, 0]]
    assert overlay.get_alpha().tolist() == [[1, 1, 0]]


def test_windows_fill_rows():
    windows = np.arange(3, dtype=np.uint8).reshape(3, 1, 1)
    sheet = plotting.draw_windows(windows, columns=2).images[0].get_array()
    assert sheet[::2, ::2].tolist() == [[0, 1], [2, 255]]


def test_a_curves_name_stays_text():
    ax = plotting.draw_roc({r"_$\nonsense$": roc_curve([2, 1], [1, 0])})
    ax.figure.canvas.draw()  # raises if the name is read as a formula
    assert len(ax.get_legend().get_texts()) == 1


def test_a_cascades_diagram_accounts_for_every_window():
    texts = [text.get_text() for text in plotting.draw_cascade([2, 10], [1000, 400, 30]).texts]
    assert {"1,000", "600 rejected", "400", "370 rejected", "30"} <= set(texts)
    with pytest.raises(ValueError, match="must hold 3 counts"):
        plotting.draw_cascade([2, 10], [1000, 400])
