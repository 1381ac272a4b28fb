"""Semantic image segmentation and understanding (section 10.8)."""

from textbook_vision.semantic.collapse import Hypotheses
from textbook_vision.semantic.genetic import Generation, genetic_steps
from textbook_vision.semantic.interpretation import (
    Interpretation,
    Scene,
    genetic_interpretation,
    genetic_interpretation_steps,
)
from textbook_vision.semantic.knowledge import LearnedKnowledge, WrittenKnowledge, learn_knowledge
from textbook_vision.semantic.merging import (
    MergeSettings,
    Step,
    semantic_merging,
    semantic_merging_steps,
)
from textbook_vision.semantic.posterior import PosteriorScene
from textbook_vision.semantic.probability_tables import ProbabilityTables, learn_tables
from textbook_vision.semantic.second_look import SecondLook, learn_second_look
from textbook_vision.semantic.structures import StructurePrior, learn_prior

__all__ = [
    "Generation",
    "Hypotheses",
    "Interpretation",
    "LearnedKnowledge",
    "MergeSettings",
    "PosteriorScene",
    "ProbabilityTables",
    "Scene",
    "SecondLook",
    "Step",
    "StructurePrior",
    "WrittenKnowledge",
    "genetic_interpretation",
    "genetic_interpretation_steps",
    "genetic_steps",
    "learn_knowledge",
    "learn_prior",
    "learn_second_look",
    "learn_tables",
    "semantic_merging",
    "semantic_merging_steps",
]
