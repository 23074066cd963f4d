"""Measures of confusion tables and of scores."""

from reticent.metrics.mutual_information import full_information, information
from reticent.metrics.ranking import auc

__all__ = ["auc", "full_information", "information"]
