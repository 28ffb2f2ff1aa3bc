"""Do explanations agree with each other, and with the model?"""

import math
from collections import Counter

import numpy as np
import pandas as pd

from lincore.figures import charts, theme
from lincore.figures.explanations import give_or_take
from lincore.methods.linearity.fit_error import agreement_errors
from lincore.methods.ranking import differs, leaders, mean_error
from lincore.methods.shapley.deletion import deletion_curves, random_scores
from lincore.methods.strata import spread_error
from lincore.panels.displays import display_for
from lincore.panels.explaining import negligible, strongest
from lincore.panels.kit import EXPLAINED, Experiment, NotApplicable, View, panel
from lincore.topics.agreement.displays import show_methods
from lincore.topics.agreement.steps import contributions
from lincore.topics.lime.settings import Settings
from lincore.topics.lime.steps import LIME, LimeOptions
from lincore.topics.shapley.steps import deletion_rows, game_for
from lincore.words import apart, listing, number, sentences

RANDOM = "random order"
FEW_STEPS = 15  # up to here, a curve has a marker and a tick for each


@panel(
    "methods-compared",
    "Do the methods tell the same story?",
    "prediction",
    *EXPLAINED,
    *LIME,
    on_text=True,
    names="Feature attribution; disagreement problem; comparing explanations",
)
def methods_compared(run: Experiment, settings: Settings) -> View:
    """A slope says what would happen if a value grew. A contribution says what the present value added, against a
    background. A feature with a positive slope and a value below average has a negative contribution, so compare like
    with like: here each slope is also multiplied by the distance from the background. A text's words have no slopes.
    The third method there deletes each word alone."""
    display = display_for(run, settings)
    found = contributions(run, display.sample, LimeOptions.of(settings))
    table = found.values.set_axis(display.players())
    firsts = [strongest(table[method], found.errors[method]) for method in table if table[method].any()]
    if not firsts:
        raise NotApplicable("Every method gives every feature 0 here, so there is nothing to compare.")
    favourite, votes = Counter(player for first in firsts for player in first).most_common(1)[0]
    has_ties = any(len(first) > 1 for first in firsts if favourite in first)
    if len(firsts) == 1:
        agreed = f"Only one method gives anything but 0 here. It puts {display.mention(table.index[favourite])} first."
    elif votes == 1:
        agreed = f"Each of the {len(firsts)} methods puts another {run.data.modality.part_noun} first."
    else:
        place = "first, or tied for first" if has_ties else "first"
        agreed = f"{votes} of {len(firsts)} methods put {display.mention(table.index[favourite])} {place}."
    shown = show_methods(display, table, LimeOptions.of(settings))
    details = sentences(
        f"All contributions to {display.sample.output_name} start from {display.background()}.", shown.details
    )
    caption = sentences(agreed, shown.finding)
    return View(shown.figure, table.join(shown.table), caption, "", details=details, brief="", **shown.facts)


@panel(
    "rank-agreement",
    "Do they rank the features alike?",
    "prediction",
    *EXPLAINED,
    *LIME,
    on_text=True,
    names="Rank correlation; Spearman",
)
def rank_agreement(run: Experiment, settings: Settings) -> View:
    """Spearman's correlation between the methods' contributions: 1 is the same order and −1 the reverse. Agreement
    does not prove that they are right, but disagreement proves that one of them is not the whole story."""
    display = display_for(run, settings)
    found = contributions(run, display.sample, LimeOptions.of(settings))
    table = found.values
    agreement = table.corr("spearman")
    above_diagonal = np.triu(np.ones(agreement.shape, dtype=bool), 1)
    pairs = agreement.where(above_diagonal).stack().dropna()
    if pairs.empty:
        raise NotApplicable("There are no two rankings to compare: the methods give every feature the same value.")
    parts = f"{len(table)} {run.data.modality.part_noun}s"
    errors = agreement_errors(table, found.errors, run.seed).stack()[pairs.index]
    error = errors[pairs.idxmin()]
    lowest = number(pairs.min()) + (give_or_take(error) if differs(error) else "")
    worst = leaders(-pairs, errors, least=0.02)
    if not differs(1 - pairs.min()):
        finding = f"The methods put the {parts} in exactly the same order."
    elif len(pairs) == 1:
        finding = f"Over {parts}, the orders of {listing(pairs.idxmin())} have a rank correlation of {lowest}."
    else:
        finding = f"Over {parts}, {listing(pairs.idxmin())} agree least, with a rank correlation of {lowest}"
        finding += "." if len(worst) == 1 else f": a tie among {len(worst)} pairs of methods."
    has_text = "gradient" in table and not run.data.columns.numeric.all()
    caption = sentences(
        finding,
        len(table) < 4 and "With so few, that says little.",
        has_text and "Both kinds of gradient give all text 0.",
        "attention" in pairs.idxmin() and "Attention has no sign.",
        display.all_off_note(),
    )
    wrapped = [method.replace(" ", "\n") for method in agreement]
    figure = charts.matrix(
        pd.DataFrame(agreement.to_numpy(), wrapped, wrapped), "rank correlation", theme.SIGNED, span=(-1, 1)
    )
    details = sentences(
        f"The contributions are to {display.sample.output_name}.",
        differs(errors.max())
        and "Some are sampled, so other draws would move a correlation: ± is two standard errors.",
    )
    return View(figure, agreement.rename_axis("method"), caption, details=details)


@panel(
    "deletion-curve",
    "Does removing the top features really matter?",
    "prediction",
    *EXPLAINED,
    *LIME,
    on_text=True,
    names="Deletion curve; faithfulness; pixel flipping; evaluating explanations",
)
def deletion_curve(run: Experiment, settings: Settings) -> View:
    """Switch features off in each method's order, most supportive first. A faithful order makes the output fall sooner
    than a random one. This test switches off just as Shapley values do, so it favours them."""
    display = display_for(run, settings)
    sample = display.sample
    scores = contributions(run, sample, LimeOptions.of(settings)).values
    whole = game_for(run, sample, settings.off)
    game = whole.against(deletion_rows(whole, run.data))
    at_random, random_by_row = deletion_curves(game, random_scores(len(scores), run.seed))
    table, by_row = deletion_curves(game, scores)
    removed = f"{run.data.modality.part_noun}s switched off"
    table = table.rename_axis(removed)
    table[RANDOM] = at_random.mean(axis=1)
    by_row[RANDOM] = random_by_row.mean(axis=1)

    def error_between(first: str, second: str) -> float:
        """From the choice of background rows, which all curves share."""
        return spread_error((by_row[first] - by_row[second]).to_numpy(), len(whole.background))

    means = table.mean()
    gains = means[RANDOM] - means.drop(RANDOM)
    error = mean_error(at_random.mean())
    least = negligible(run.data)
    errors = {method: math.hypot(error, error_between(method, RANDOM)) for method in scores}
    better = gains[[gain > 0 and differs(gain, errors[method], least) for method, gain in gains.items()]]
    if better.empty:
        finding = f"No method's order lowers {sample.output_name} clearly sooner than a random one."
    else:
        best = leaders(better, pd.Series({name: error_between(name, better.idxmax()) for name in better.index}), least)
        lowest, random = apart(means[best[0]], means[RANDOM])
        if len(best) == 1:
            winner = f"{best[0]} leads"
        elif len(best) == len(better):
            winner = "they tie"
        else:
            winner = f"{listing(best, most=2)} tie for the lead"
        finding = (
            f"{len(better)} of {len(gains)} methods lower {sample.output_name} sooner than chance; {winner}, "
            f"with a mean of {lowest} against {random}."
        )
    details = sentences(
        f"The curves end at {display.background()}."
        if len(by_row) == len(whole.background)
        else f"The curves share {len(by_row)} of the {len(whole.background):,} {run.data.reference} rows, spread "
        "evenly over the outputs, and end at their mean.",
        f"The random curve averages {at_random.shape[1]} orders, and has a standard error of {number(error)}.",
        f"A gap within two standard errors, of the orders and the rows, or under {number(least)}, is a tie.",
    )
    is_short = len(table) < FEW_STEPS
    across = charts.axis(removed, dtick=1 if is_short else None)
    # A probability's whole range, so that a fall of a thousandth does not fill the picture.
    up = charts.axis(sample.output_name, range=[-0.03, 1.03] if run.data.classes else None)
    figure = charts.lines(table, across, up, markers=is_short)
    return View(figure, table, sentences(finding, display.all_off_note()), details=details)
