"""The definitions of fairness, and how far the model is from each."""

import math
from typing import Any

import pandas as pd

from lincore.methods.fairness.gaps import Gap, allowance
from lincore.methods.ranking import differs
from lincore.panels.kit import Experiment, View, needs, panel
from lincore.topics.fairness import check_figures, steps
from lincore.topics.fairness.captions import beyond_chance, held_out, rate_range, short
from lincore.topics.fairness.settings import Settings
from lincore.words import RATE_NAMES, counted, listing, percent, points, sentences

# The rates that each definition wants equal, and the same in words.
CRITERIA = {
    "Demographic parity": (["selection_rate"], "all are selected equally often"),
    "Equal opportunity": (["tpr"], "true positives are found equally often"),
    "Equalised odds": (["tpr", "fpr"], "true positives are found, and false alarms raised, equally often"),
    "Predictive parity": (["precision"], "a selection is equally often right"),
}
UNDEFINED = dict.fromkeys(["gap", "judged gap", "low", "high"], math.nan) | {"beyond chance": False, "where": ""}


@panel(
    "group-calibration",
    "Does a score mean what it says for everyone?",
    "fairness",
    *steps.GROUPS,
    requires=[needs.classes("Calibration"), steps.needs_groups],
    names="Calibration by group; calibration; reliability diagram",
    on_text=True,
)
def group_calibration(run: Experiment, settings: Settings) -> View:
    """Among the rows that get a score near 70%, about 70% should be positive, in every group. Scores are cut into five
    bands, and whiskers are 95% intervals. The black stroke marks the miss that chance explains least."""
    table = steps.calibration_of(run, settings)
    positive = short(settings.positive)
    surprise = table["miss"] / table["error"]
    band = table.loc[surprise.idxmax()]
    finding = (
        f"{short(settings.slice_by)} is {short(band['group'])}, scores near {percent(band['score'])} are "
        f"{points(band['miss'])} too {'high' if band['score'] > band['observed'] else 'low'}"
    )
    rows = counted(band["count"], f"such test {run.data.modality.sample_noun}")
    averages = steps.mean_misses(table)["miss"]
    overall = f"That is one band; the worst group's average is {points(averages.max())}."
    if differs(band["miss"], band["error"] * allowance(len(table))):
        caption = f"Where {finding} for the share that is {positive}. {beyond_chance(rows)} {overall}"
    elif differs(band["miss"], least=0.0005):
        caption = (
            f"Scores for {positive} are not clearly off anywhere. Where {finding}, but on {rows} that could be chance. "
            f"{overall}"
        )
    else:
        caption = f"On {held_out(run)}, scores match the share that is {positive} in every band, as far as one can see."
    misses = [f"{points(miss)} for {name}" for name, miss in averages.items()]
    details = (
        f"Of the marked rows, {percent(band['observed'])} are {settings.positive}. Over {held_out(run)}, a score "
        f"misses the observed share on average by {listing(misses)}."
    )
    figure = check_figures.calibration_curves(
        table, f"mean P({settings.positive})", f"share truly {settings.positive}", diagonal=True
    )
    ends = (band["score"], band["observed"])
    check_figures.mark_distance(figure, band["score"], ends, on_the_left=band["score"] > 0.6)
    return View(figure, table, caption, details=details)


def _judged(gap: Gap, where: str, widest: float) -> dict[str, Any]:
    """A criterion's row: its widest gap, and the gap that the verdict rests on, with its interval."""
    low, high = gap.interval
    sizes = {"gap": widest, "judged gap": gap.size, "low": low, "high": min(high, 1)}
    return sizes | {"beyond chance": gap.is_clear, "where": where}


def _criteria_caption(table: pd.DataFrame, opening: str) -> str:
    failed = table[table["beyond chance"]]
    largest = points(table["gap"].max())
    if failed.empty:
        return f"{opening}, no definition clearly fails: the gaps reach {largest}, but each could be chance."
    others = table["gap"].count() - len(failed)
    return sentences(
        f"{opening}, the model clearly fails {listing(name.lower() for name in failed.index)},",
        f"by {'up to ' if len(failed) > 1 else ''}{points(failed['judged gap'].max())}.",
        others and f"The other {'gaps' if others > 1 else 'gap'} could be chance.",
    )


@panel(
    "fairness-criteria",
    "Fair by which definition?",
    "fairness",
    *steps.GROUPS,
    requires=steps.HAS_RATES,
    names="Fairness criteria; demographic parity; statistical parity; equalised odds; equal opportunity; "
    "predictive parity; disparate impact; fairness definitions",
    on_text=True,
)
def fairness_criteria(run: Experiment, settings: Settings) -> View:
    """Each definition asks for one kind of equality. Where base rates differ, a model that selects anybody cannot meet
    them all, so no single number settles whether it is fair. Which one matters depends on who is harmed by which
    mistake, and on whether the recorded outcome was itself fair. A definition clearly fails if any two groups differ
    beyond chance. Its dot is then the widest such gap, and a ring marks a wider one that could be chance. Whiskers are
    95% intervals, widened where there are more than two groups, since the widest of many gaps is wide by chance
    alone."""
    rates = steps.rates_of(run, settings)
    noun = steps.group_noun(run, settings)
    misses = steps.mean_misses(steps.calibration_of(run, settings))
    worst = misses["miss"].idxmax()

    judged = dict.fromkeys(CRITERIA, UNDEFINED)
    for name, (names, _) in CRITERIA.items():
        if found := rates.telling_gap(*names):
            rate, gap = found
            where = f"{RATE_NAMES[rate]}, {gap.high_group} against {gap.low_group}"
            judged[name] = _judged(gap, where, rates.gaps[names].max())
    # A group's average miss is its gap from a perfect score.
    gaps = [Gap("perfect", group, 0, miss, error, error) for group, miss, error in misses.itertuples()]
    gap = max(gaps, key=lambda gap: (gap.is_clear, gap.size))
    judged["Calibration"] = _judged(gap, str(gap.high_group), misses["miss"].max())
    table = pd.DataFrame.from_dict(judged, orient="index").rename_axis("criterion")

    lines = [
        f"{name} asks that {asks}: {'; '.join(rate_range(rates, rate) for rate in names)}."
        for name, (names, asks) in CRITERIA.items()
    ]
    lines.append(
        f"Calibration asks that a score means what it says in each {noun}: on average it is off by up to "
        f"{points(misses['miss'][worst])} ({worst})."
    )
    opening = f"For {short(settings.positive)} by {short(settings.slice_by)}, on {held_out(run)}"
    figure = check_figures.criteria(table.rename(index={"Calibration": "Calibration (average)"}))
    return View(figure, table, _criteria_caption(table, opening), details="\n".join(lines))
