"""Boosted cascades of classifiers (section 10.6).

Read `integral.py`, `haar.py`, `stumps.py`, `adaboost.py`, `attention.py` and `training.py`, in
that order. Equations B1 to B17 are derived in notebooks 19 to 21.
"""

from textbook_vision.boosting.adaboost import Round, StrongClassifier, adaboost, adaboost_steps
from textbook_vision.boosting.attention import Survivors, run_cascade
from textbook_vision.boosting.augmentation import Augmentation
from textbook_vision.boosting.cascade import Cascade, face_cascade
from textbook_vision.boosting.detection import Detections, detect
from textbook_vision.boosting.haar import HaarFeatures, feature_counts, haar_features
from textbook_vision.boosting.integral import integral_image, rectangle_sum
from textbook_vision.boosting.merging import Merged, merge_boxes
from textbook_vision.boosting.own_objects import train_detector
from textbook_vision.boosting.plan import Plan
from textbook_vision.boosting.roc import Roc, detection_roc, match_boxes, roc_curve
from textbook_vision.boosting.runs import train_cascade
from textbook_vision.boosting.scan import Scan
from textbook_vision.boosting.stage import Stage
from textbook_vision.boosting.stump_search import FeatureValues
from textbook_vision.boosting.stumps import Stump, best_stump
from textbook_vision.boosting.training import Training
from textbook_vision.boosting.windows import Windows

__all__ = [
    "Augmentation",
    "Cascade",
    "Detections",
    "FeatureValues",
    "HaarFeatures",
    "Merged",
    "Plan",
    "Roc",
    "Round",
    "Scan",
    "Stage",
    "StrongClassifier",
    "Stump",
    "Survivors",
    "Training",
    "Windows",
    "adaboost",
    "adaboost_steps",
    "best_stump",
    "detect",
    "detection_roc",
    "face_cascade",
    "feature_counts",
    "haar_features",
    "integral_image",
    "match_boxes",
    "merge_boxes",
    "rectangle_sum",
    "roc_curve",
    "run_cascade",
    "train_cascade",
    "train_detector",
]
