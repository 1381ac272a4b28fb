"""The face cascade beside OpenCV's, and our detector's agreement with OpenCV's."""

import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.boosting_scenes import cmu_mit_set, opencv_file, sorted_boxes, validation_set
from benchmarks.harness import markdown, publish
from textbook_vision.boosting import Cascade, detect, detection_roc, face_cascade, train_detector
from textbook_vision.boosting.opencv import OpenCVScan
from textbook_vision.boosting.train_faces import material


def comparison(name, images, truth, allowances):
    cascades = {"Ours": face_cascade()} | {
        f"`{peer}`": Cascade.from_opencv(opencv_file(peer))
        for peer in ("frontalface_alt", "frontalface_default")
    }
    rows = []
    for title, cascade in cascades.items():
        found = [detect(image, cascade) for image in images]
        default = detection_roc(found, truth)
        cost = sum(f.features.sum() for f in found) / sum(f.windows[0] for f in found)
        loose = [detect(image, cascade, min_neighbors=1, min_score=0) for image in images]
        curves = [detection_roc(loose, truth)]
        if title != "Ours":
            curves.append(detection_roc([f._replace(scores=f.neighbors) for f in loose], truth))
        rates = [f"{max(curve.rate_at(n) for curve in curves):.1%}" for n in allowances]
        result = f"{default.detection_rate[-1]:.1%} with {default.false_positives[-1]}"
        rows.append([title, f"{sum(cascade.sizes):,}", f"{cost:.1f}", result, *rates])
    headings = ["Cascade", "Features", "Per window", "At its defaults"]
    table = markdown(headings + [f"With {n} false" for n in allowances], rows)
    size = f"{len(images)} images, {sum(image.size for image in images) / 1e6:.0f} megapixels"
    publish(name, f"{size}, {sum(map(len, truth))} faces.\n\n{table}")


def own_detector(data, images, truth):
    """What `train detector` makes of a few hundred crops, with no setting changed."""
    heads, scenes = material(data)[0]
    crops = heads[:4000:10, 5:33, 4:32]
    scenes = [scene for scene in scenes if "nonface" in str(scene)]
    cascade = train_detector(crops, scenes).cascade
    roc = detection_roc([detect(image, cascade) for image in images], truth)
    publish(
        "boosting-own",
        f"From {len(crops)} crops and {len(scenes)} backgrounds it learns {len(cascade.stages)} "
        f"stages with {sum(cascade.sizes):,} features, and finds {roc.detection_rate[-1]:.1%} of "
        f"the CMU+MIT faces with {roc.false_positives[-1]} false detections.",
    )


def agreement(images):
    def row(title, cascade, path, images=images):
        peer = cv2.CascadeClassifier(str(path))
        theirs = [sorted_boxes(peer.detectMultiScale(image, 1.1, 3)) for image in images]
        ours = [sorted_boxes(detect(image, cascade).boxes) for image in images]
        same = np.sum([a == b for a, b in zip(ours, theirs, strict=True)])
        return [title, f"{sum(map(len, theirs)):,}", f"{same} of {len(images)}"]

    files = sorted(Path(cv2.data.haarcascades).glob("*.xml"))
    rows = []
    for file in files:
        some = images if file.stem.endswith(("face_default", "face_alt")) else images[::4]
        rows.append(row(f"`{file.stem[12:]}`", Cascade.from_opencv(file), file, some))
    with tempfile.TemporaryDirectory() as folder:
        face_cascade().to_opencv(path := Path(folder) / "faces.xml")
        rows.append(row("Ours, exported", replace(face_cascade(), scan=OpenCVScan()), path))
    headings = ["File", "OpenCV's boxes", "Images with identical boxes"]
    publish("boosting-agreement", markdown(headings, rows))


def run(data):
    cv2.setNumThreads(1)
    images, truth = cmu_mit_set(data)
    comparison("boosting-cmu", images, truth, (10, 40, 100))
    comparison("boosting-validation", *validation_set(data), (3, 10, 30))
    own_detector(data, images, truth)
    agreement(images)
