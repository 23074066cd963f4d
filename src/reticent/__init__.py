"""Turn a classifier's scores into negative / review / positive decisions, without costs."""

from reticent import metrics
from reticent.errors import InputError
from reticent.metrics.evaluation import Evaluation
from reticent.rules.fitting import fit_rule
from reticent.rules.rule import Decisions, Rule, load_rule

__all__ = ["Decisions", "Evaluation", "InputError", "Rule", "fit_rule", "load_rule", "metrics"]
