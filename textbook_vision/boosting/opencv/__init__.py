"""OpenCV's Haar cascade files, and what they need beyond the book: trees and a scan policy.

Nothing here is needed to follow section 10.6, and OpenCV itself is not used.
"""

from textbook_vision.boosting.opencv.reading import read_xml
from textbook_vision.boosting.opencv.scan import OpenCVScan
from textbook_vision.boosting.opencv.trees import TreeStage
from textbook_vision.boosting.opencv.writing import write_xml

__all__ = ["OpenCVScan", "TreeStage", "read_xml", "write_xml"]
