"""``reticent fit``."""

from pathlib import Path
from typing import Any

import click

from reticent.cli import console, options
from reticent.cli.options import Share
from reticent.errors import InputError
from reticent.report.summary import summarise_fit
from reticent.rules.costs import Costs
from reticent.rules.fitting import prepare
from reticent.rules.goal import METHODS
from reticent.rules.objectives import OBJECTIVES
from reticent.rules.rule_file import Columns
from reticent.tables.cases import read_cases
from reticent.tables.reading import Hints, open_table
from reticent.tables.writing import TABLE_ENDINGS


@click.command(cls=console.Command)
@click.argument("file", type=options.TABLE)
@click.option("--label", required=True, metavar="COLUMN", help="The true class.")
@click.option(
    "--score", "scores", required=True, multiple=True, metavar="COLUMN", help="The score."
)
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="Save the rule here.")
@click.option("--positive", "pos_label", metavar="CLASS", help="By default 1, true or the rarer.")
@click.option(
    "--greater-is-positive/--lower-is-positive",
    default=True,
    help="Which end of the score points to the positive class. By default the greater.",
)
@click.option(
    "--objective",
    type=click.Choice(list(OBJECTIVES)),
    metavar="NAME",
    help=f"One of {', '.join(OBJECTIVES)}. By default the first.",
)
@click.option("--review/--no-review", default=True, help="Two thresholds (the default), or one.")
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default="stable",
    help="The best for new data (the default), or for the rows given.",
)
@click.option("--max-review", type=Share(), help="Of all cases, the most to review.")
@click.option("--max-workload", type=Share(), help="Of all cases, the most to review or flag.")
@click.option("--max-miss", type=Share(), help="Of the positives, the most to clear.")
@click.option("--max-false-alarm", type=Share(), help="Of the negatives, the most to flag.")
@click.option("--max-error", type=Share(), help="Of the decided cases, the most to get wrong.")
@click.option("--min-precision", type=Share(), help="Of the flagged cases, the least to be right.")
@click.option(
    "--confidence",
    type=Share(or_none=True),
    default="95%",
    help="That the limits hold on new data: by default 95%. 'none' keeps them on these rows.",
)
@click.option("--miss-cost", type=float, help="With --false-alarm-cost: find the cheapest rule.")
@click.option("--false-alarm-cost", type=float, help="In the unit of --miss-cost.")
@click.option(
    "--review-cost",
    type=float,
    multiple=True,
    help="Once for any review, or twice: of a negative, then of a positive.",
)
@options.labelled_rows
@click.option(
    "--bootstrap",
    type=click.IntRange(2, 100_000),
    metavar="N",
    help="Also print intervals for the thresholds, from N resamples.",
)
@options.reading
@options.as_json
def fit(
    file: str,
    label: str,
    scores: tuple[str, ...],
    output: str | None,
    objective: str | None,
    miss_cost: float | None,
    false_alarm_cost: float | None,
    review_cost: tuple[float, ...],
    weight: str | None,
    drop_missing: bool,
    diagnostics: bool,
    bootstrap: int | None,
    hints: Hints,
    as_json: bool,
    **rule_options: Any,
) -> None:
    """Find the rule for a FILE of labels and scores, and say how it will do."""
    if len(scores) > 1:
        raise InputError("Give `score` once: the column that scores the positive class.")
    [score] = scores
    options.refuse_overwriting(output, file)
    if output == "-":
        raise InputError("-o takes a file. To get the rule on standard output, use `json`.")
    if output and Path(output).is_file() and Path(output).name.lower().endswith(TABLE_ENDINGS):
        raise InputError(f"{output} is a table, and -o would replace it. Name a .json file.")
    aim = _aim(objective, miss_cost, false_alarm_cost, review_cost)
    with console.progress(steps=2) as step:
        step("Reading")
        with open_table(file, [label, score], hints) as table:
            cases = read_cases(table, label, score, weight, drop_missing=drop_missing)
        step("Fitting and cross-validating")
        problem, goal = prepare(
            cases.labels, cases.score, objective=aim, sample_weight=cases.weight, **rule_options
        )
        summary = summarise_fit(problem, goal, Columns(label, score), cases.dropped, bootstrap)
    if output:
        summary.rule.save(output)
    console.print_summary(summary, as_json=as_json, diagnostics=diagnostics)
    if output and not as_json:
        console.tell(f"Saved the rule to {output}.")


def _aim(
    objective: str | None, miss: float | None, false_alarm: float | None, review: tuple[float, ...]
) -> str | Costs:
    if miss is None and false_alarm is None and not review:
        return objective or "information"
    if objective:
        raise InputError("Costs are an objective themselves. Give them or `objective`, not both.")
    if miss is None or false_alarm is None:
        raise InputError("Costs need both `miss_cost` and `false_alarm_cost`. Give the two.")
    reviews: Any = review or None
    return Costs(miss=miss, false_alarm=false_alarm, review=reviews)
