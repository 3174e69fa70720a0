"""Analysis, index, HDCT, judges, sequence models and evaluation."""

from retrievegpt.engine.collection import Collection
from retrievegpt.engine.hdct.training import Training
from retrievegpt.engine.library import Library

__all__ = ["Collection", "Library", "Training"]
