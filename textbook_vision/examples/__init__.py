"""The sources' worked examples, and sample data that needs no download."""

from textbook_vision.examples.ocr import drawn_words, ocr_words
from textbook_vision.examples.weather import seattle_weather, seaweed_model, weather_chain, wetness

__all__ = [
    "drawn_words",
    "ocr_words",
    "seattle_weather",
    "seaweed_model",
    "weather_chain",
    "wetness",
]
