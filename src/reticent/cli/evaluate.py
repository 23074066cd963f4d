"""``reticent evaluate``."""

from dataclasses import replace

import click

from reticent.cli import console, options
from reticent.report.summary import summarise_evaluation
from reticent.rules.rule import load_rule, rows_for
from reticent.rules.rule_file import Columns
from reticent.tables.cases import read_cases
from reticent.tables.reading import Hints, open_table


@click.command(cls=console.Command)
@click.argument("rule_file", type=options.RULE)
@click.argument("file", type=options.TABLE)
@click.option("--label", metavar="COLUMN", help="The true class. By default as in the fit.")
@click.option("--score", metavar="COLUMN", help="The score. By default as in the fit.")
@click.option("--positive", metavar="CLASS", help="For a rule that does not know its classes.")
@options.labelled_rows
@options.reading
@options.as_json
def evaluate(
    rule_file: str,
    file: str,
    label: str | None,
    score: str | None,
    positive: str | None,
    weight: str | None,
    base_rate: float | None,
    drop_missing: bool,
    diagnostics: bool,
    hints: Hints,
    as_json: bool,
) -> None:
    """Say how a saved rule does on a FILE of labels and scores."""
    rule = load_rule(rule_file)
    label, score = options.column_of(rule, "label", label), options.column_of(rule, "score", score)
    with console.progress(steps=2) as step:
        step("Reading")
        with open_table(file, [label, score], hints) as table:
            cases = read_cases(
                table,
                label,
                score,
                weight,
                drop_missing=drop_missing,
                classes=rule.classes or (),
            )
        step("Evaluating")
        rows = rows_for(rule, cases.labels, cases.score, cases.weight, base_rate, positive)
        rule = replace(rule, classes=rows.classes, columns=Columns(label, score))
        summary = summarise_evaluation(rule, rows, cases.dropped)
    console.print_summary(summary, as_json=as_json, diagnostics=diagnostics)
