"""One small model of each kind, as kept in tests/saved/."""

import numpy as np

from textbook_vision.boosting import Cascade, HaarFeatures, Scan, Stage, Training
from textbook_vision.boosting.opencv import OpenCVScan, TreeStage

FEATURES = HaarFeatures((4, 5), [[[0, 0, 2, 3, 1]], [[2, 0, 1, 2, -2]]], tilted=[False, True])
STAGE = Stage(FEATURES, [0.5, -0.25], [[1, 0], [0, 2]], 1.5, chained=True)
TREES = TreeStage(FEATURES, [0.5, -0.25], [[0, 3], [1, 2]], 1.5, branch=[-1, 0])
SCAN = Scan(1.2, 2, 7.5, step=3, refine_after=1, min_contrast=0.25)
CASCADE = Cascade((4, 5), (STAGE, TREES), SCAN)

MODELS = {
    "HaarFeatures": FEATURES,
    "Stage": STAGE,
    "TreeStage": TREES,
    "Scan": SCAN,
    "OpenCVScan": OpenCVScan(1.3, 4),
    "Cascade": CASCADE,
    "Training": Training(CASCADE, np.eye(2), np.ones((1, 4, 5), np.uint8), 2**62 + 1, "abc"),
}
