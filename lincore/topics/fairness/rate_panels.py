"""Does the model serve every group, or every slice of the data, alike?"""

import pandas as pd

from lincore.methods.evaluation.scores import roc
from lincore.methods.fairness.gaps import Estimates, auc_error, group_mean_error
from lincore.methods.fairness.rates import ERROR_RATES, GroupRates
from lincore.methods.ranking import STANDARD_ERRORS, differs
from lincore.panels.kit import Experiment, NotApplicable, View, needs, panel
from lincore.panels.model_scores import positive_scores
from lincore.topics.fairness import check_figures, figures
from lincore.topics.fairness.captions import (
    FEW_ROWS,
    a_tie,
    beyond_chance,
    fewest_behind,
    held_out,
    higher_where,
    rate_range,
    short,
)
from lincore.topics.fairness.settings import Settings
from lincore.topics.fairness.steps import GROUPS, HAS_RATES, group_noun, groups_of, needs_groups, rates_of
from lincore.words import RATE_NAMES, apart, counted, listing, number, points, sentences


def _selection_remark(rates: GroupRates) -> str:
    """A sentence on the gap in selection rates that the figure marks."""
    gap = rates.estimates("selection_rate").telling_gap
    if gap is None or not differs(gap.size):
        return ""
    return f"Selection rates differ by {points(gap.size)}{'' if gap.is_clear else ', perhaps by chance'}."


def _rates_finding(run: Experiment, settings: Settings, rates: GroupRates, rate: str | None) -> tuple[str, str]:
    """In full, and for a small card. The second is empty where the caption is short enough."""
    positive = short(settings.positive)
    rows = held_out(run)
    if rate and (gap := rates.estimates(rate).telling_gap):
        size = points(gap.size)
        what = f"For {positive}, the {RATE_NAMES[rate]}"
        if not gap.is_clear:
            caption = a_tie(gap, settings.slice_by, f"the {RATE_NAMES[rate]} for {positive}", size, rows)
            return caption, f"{what}s tie: a gap of {size} could be chance."
        caption = f"{what} is {size} higher {higher_where(gap, settings.slice_by)}. {beyond_chance(rows)}"
        brief = f"{what} is {size} higher for {short(gap.high_group)} than for {short(gap.low_group)}."
        if (fewest := fewest_behind(rates, rate, gap)) < FEW_ROWS:
            caption += f" But one rate rests on just {fewest}."
            brief += f" One rests on just {counted(fewest, 'row')}."
        return caption, brief
    slices = f"{group_noun(run, settings)}s of {short(settings.slice_by)}"
    if rates.larger_gap(*ERROR_RATES) is None:
        return f"On {rows}, no two {slices} have an error rate for {positive} that can be compared.", ""
    if rates.overall["selection_rate"] == 0:
        return f"The model predicts {positive} for none of the {rows}, so its errors are even but useless.", ""
    return f"On {rows}, the error rates for {positive} are the same in all {slices} that have them.", ""


@panel(
    "fairness-rates",
    "Are its errors spread evenly?",
    "overview",
    *GROUPS,
    requires=HAS_RATES,
    names="Group fairness; fairness; algorithmic bias; fairness metrics; selection rate; slices",
    on_text=True,
)
def fairness_rates(run: Experiment, settings: Settings) -> View:
    """Each dot is a rate on held-out rows, with its 95% Wilson interval. A bracket spans the widest gap that is beyond
    chance, and says “clear” if it leaves out a wider one. Where every gap could be chance, it spans the widest, and
    says “unsure”. The caption's gap is shaded. Look at the error rates first: where base rates differ, even a perfect
    classifier selects some slices more often. Flowers and shirts have no protected groups, so they are cut into slices.
    For fairness between people, see Adult and COMPAS."""
    rates = rates_of(run, settings)
    found = rates.telling_gap(*ERROR_RATES)  # a clear gap is preferred to a larger one that may be noise
    rate = found[0] if found and differs(found[1].size) else None
    ranges = [rate_range(rates, name) for name in (*ERROR_RATES, "selection_rate", "base_rate")]
    details = (
        f"A false positive is wrongly called {settings.positive}, and a false negative is a missed one. "
        f"By {group_noun(run, settings)}s of {settings.slice_by}: {'; '.join(ranges)}."
    )
    is_of_people = settings.slice_by in run.data.groups
    caption, brief = _rates_finding(run, settings, rates, rate)
    return View(
        figures.rates_by_group(rates, settings.slice_by, named=[rate] if rate else [], compact=[rate or "fpr"]),
        rates.to_frame(),
        sentences(caption, is_of_people and _selection_remark(rates)),
        details=details,
        brief=brief,
        **rates.gaps.add_suffix("_gap"),
    )


@panel(
    "group-errors",
    "Are its errors equally large everywhere?",
    "fairness",
    "slice_by",
    requires=[needs.regression, needs_groups],
    names="Errors by group",
    on_text=True,
)
def group_errors(run: Experiment, settings: Settings) -> View:
    """A regression has no selection or error rates, but its errors can still be larger for some rows, or lean one way.
    A mean error above 0 means that the model predicts too much there. Whiskers are 95% intervals."""
    groups = groups_of(run, settings)
    noun = group_noun(run, settings)
    errors = pd.Series(run.predicted - run.data.y_test)
    signed = errors.groupby(groups, observed=True)
    absolute = errors.abs().groupby(groups, observed=True)
    table = pd.DataFrame({"count": signed.size(), "mean absolute error": absolute.mean(), "mean error": signed.mean()})

    gap = Estimates.even(absolute.mean(), absolute.agg(group_mean_error)).telling_gap
    if gap and gap.is_clear:
        brief = f"The mean absolute errors differ by {number(gap.size)}, which is more than chance."
        caption = (
            f"Predictions of {short(run.data.target)} miss by {number(gap.size)} more, on average, "
            f"{higher_where(gap, settings.slice_by)}. {beyond_chance(held_out(run))}"
        )
    elif gap and differs(gap.size):
        brief = f"The mean absolute errors tie: a gap of {number(gap.size)} could be chance."
        size = f"{number(gap.size)} in {short(run.data.target)}"
        caption = a_tie(gap, settings.slice_by, "mean absolute error", size, held_out(run))
    else:
        brief = f"No {noun}'s mean absolute error differs from another's."
        caption = (
            f"On {held_out(run)}, predictions of {short(run.data.target)} miss by {number(errors.abs().mean())} on "
            f"average, and no {noun} of {short(settings.slice_by)} differs from another."
        )
    details = " ".join(
        f"{name}: {counted(int(row['count']), 'row')}, mean absolute error {number(row['mean absolute error'])}, "
        f"mean error {number(row['mean error'])}."
        for name, row in table.iterrows()
    )
    columns = {
        "mean absolute\nerror": (absolute.mean(), STANDARD_ERRORS * absolute.agg(group_mean_error)),
        "mean error\n(+ is too high)": (signed.mean(), STANDARD_ERRORS * signed.agg(group_mean_error)),
    }
    figure = figures.means_by_group(columns, run.data.target, settings.slice_by, gap)
    return View(figure, table.rename_axis(noun), caption, details=details, brief=brief)


@panel(
    "group-matrices",
    "What are the counts behind the rates?",
    "fairness",
    *GROUPS,
    requires=HAS_RATES,
    names="Confusion matrices by group",
    on_text=True,
)
def group_matrices(run: Experiment, settings: Settings) -> View:
    """One confusion matrix for each group, for the positive class against the rest. An error rate is one cell out of
    its row, so a row with few members means an unsure rate."""
    rates = rates_of(run, settings)
    totals = rates.totals[list(ERROR_RATES)].stack()
    group, rate = totals[totals > 0].idxmin()
    count = int(totals[group, rate])
    caption = (
        f"Where {short(settings.slice_by)} is {short(group)}, the {RATE_NAMES[rate]} for {short(settings.positive)} "
        f"rests on {counted(count, f'test {run.data.modality.sample_noun}')}, so one mistake moves it by "
        f"{points(1 / count)}. No error rate here rests on fewer."
    )
    details = (
        f"Together the {group_noun(run, settings)}s hold {counted(rates.counts['fp'].sum(), 'false positive')} and "
        f"{counted(rates.counts['fn'].sum(), 'false negative')}, among {held_out(run)}."
    )
    figure = check_figures.matrices(rates, settings.positive, outlined=(group, ERROR_RATES.index(rate)))
    return View(figure, rates.counts, caption, details=details)


@panel(
    "group-roc",
    "Does it rank equally well in each group?",
    "fairness",
    *GROUPS,
    requires=[needs.classes("An ROC curve"), needs_groups],
    names="ROC by group",
    on_text=True,
)
def group_roc(run: Experiment, settings: Settings) -> View:
    """Each group has its own ROC curve, and the dot is where the model's decisions put it. The area under a curve, its
    AUC, is the chance that a positive row scores above a negative one. Equalised odds asks for one point for all, so
    the group that is ranked worst sets the limit. With more than two classes a dot can lie off its curve, since the
    model picks the likeliest class and uses no threshold."""
    is_positive, scores = positive_scores(run, settings, "An ROC curve", any_score=True)
    groups = groups_of(run, settings)
    noun = group_noun(run, settings)
    rates = rates_of(run, settings)
    table = rates.by_group[["count", "fpr", "tpr"]].dropna()
    if table.empty:
        raise NotApplicable(f"No {noun} holds both positives and negatives.")

    curves = {}
    areas = {}
    errors = {}
    for name in table.index:
        members = groups == name
        curves[name], areas[name] = roc(is_positive[members], scores[members])
        errors[name] = auc_error(areas[name], is_positive[members].sum(), (~is_positive[members]).sum())
    table = table.assign(auc=pd.Series(areas))
    written = dict(zip(areas, apart(*areas.values()), strict=True))

    gap = Estimates.even(table["auc"], pd.Series(errors)).telling_gap
    if gap and gap.is_clear:
        caption = (
            f"It ranks {short(settings.positive)} better {higher_where(gap, settings.slice_by)}: an AUC of "
            f"{written[gap.high_group]} against {written[gap.low_group]}. {beyond_chance(held_out(run))}"
        )
    elif gap and differs(gap.size):
        size = f"an AUC of {written[gap.high_group]} against {written[gap.low_group]}"
        caption = a_tie(gap, settings.slice_by, f"ranking {short(settings.positive)}", size, held_out(run))
    else:
        caption = (
            f"On {held_out(run)}, the AUC for {short(settings.positive)} is {number(table['auc'].max())} in "
            f"{'every' if gap else 'the only'} {noun} of {short(settings.slice_by)} that has both outcomes."
        )
    left_out = rates.counts.index.difference(table.index)
    details = sentences(
        f"AUC: {listing(f'{text} for {name}' for name, text in written.items())}.",
        len(left_out) and f"No curve for {listing(left_out)}: only one outcome occurs there.",
    )
    labels = {name: f"{name}: AUC {text}" for name, text in written.items()}
    figure = check_figures.roc_curves(
        {labels[name]: curve for name, curve in curves.items()},
        {labels[name]: (row["fpr"], row["tpr"]) for name, row in table.iterrows()},
    )
    return View(figure, table, caption, details=details)
