"""The host's tables of figures."""

from typing import Any

import numpy as np

from edge.commands.output import percent, print_table
from edge.commands.summaries import print_scores, score_keys
from models.report import Report
from models.training import Candidate


def report_keys(report: Report) -> dict[str, Any]:
    return score_keys(report.confusion) | {"per_class": report.per_class}


def print_report(report: Report, source: str) -> None:
    print_scores(report.confusion, source)
    rows = []
    for name, each in report.per_class.items():
        shares = each.sensitivity, each.specificity, each.positive_predictive_value, each.negative_predictive_value
        rows.append([name, *map(percent, shares), "n/a" if each.auc is None else f"{each.auc:.3f}"])
    print_table(["class", "sensitivity", "specificity", "PPV", "NPV", "ROC area"], rows)


def rival_row(name: str, seeds: list[Candidate], tested: list[Report]) -> dict[str, Any]:
    row = {"name": name, "features": len(seeds[0].classifier.feature_names), "seeds": len(seeds)}
    for key, reports in (("held_out", [each.held_out for each in seeds]), ("test", tested)):
        if accuracies := [report.confusion.balanced_accuracy for report in reports]:
            row |= {key: float(np.mean(accuracies)), f"{key}_deviation": float(np.std(accuracies))}
    return row | {"us_per_object": round(min(each.us_per_object for each in seeds), 1)}


def print_rivals(rows: list[dict[str, Any]]) -> None:
    def cell(row: dict[str, Any], key: str) -> str:
        return percent(row[key]) + (f" ± {100 * row[f'{key}_deviation']:.1f}" if row["seeds"] > 1 else "")

    keys = [key for key in ("held_out", "test") if key in rows[0]]
    over = f" over {rows[0]['seeds']} seeds" if rows[0]["seeds"] > 1 else ""
    print_table(
        [f"balanced accuracy{over}", "features", *(key.replace("_", " ") for key in keys), "us an object"],
        ([row["name"], row["features"], *(cell(row, key) for key in keys), row["us_per_object"]] for row in rows),
    )
