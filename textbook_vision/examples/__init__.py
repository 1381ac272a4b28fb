"""The sources' worked examples, and sample data that needs no download."""

from textbook_vision.examples.ball import ball_image, ball_on_lawn
from textbook_vision.examples.brain import template_slice
from textbook_vision.examples.farmland import indian_pines
from textbook_vision.examples.ocr import drawn_words, ocr_words
from textbook_vision.examples.office import office_image, office_problem
from textbook_vision.examples.weather import seattle_weather, seaweed_model, weather_chain, wetness

__all__ = [
    "ball_image",
    "ball_on_lawn",
    "drawn_words",
    "indian_pines",
    "ocr_words",
    "office_image",
    "office_problem",
    "seattle_weather",
    "seaweed_model",
    "template_slice",
    "weather_chain",
    "wetness",
]
