"""Which features the whole model leans on, and how each way of asking can mislead."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lincore.figures import charts, theme
from lincore.methods.permutation import PermutationImportance
from lincore.methods.ranking import differs
from lincore.models.catalogue import ModelSpec
from lincore.panels.kit import Experiment, View, needs, panel
from lincore.panels.model_scores import score_text
from lincore.panels.rows import Rows, chosen_rows, coverage_warning, held_out_rows, poorly_covered
from lincore.topics.importance import figures, steps
from lincore.topics.importance.added_column_steps import correlated_groups, with_near_copy, with_noise
from lincore.topics.importance.lofo_steps import losses_without
from lincore.topics.importance.settings import Settings
from lincore.topics.importance.word_steps import shuffled_words
from lincore.words import as_many_as_fit, listing, number, percent, points, sentences

MOST_COMPARED = 10
MOST_REFITS = 16
LONGEST_TIE = 3


def _amount(run: Experiment, loss: float) -> str:
    return number(loss) if run.data.is_regression else points(loss)


def _loss_title(metric: str) -> str:
    return "R² lost" if metric == "R²" else f"{metric} points lost"


def _lead(names: Sequence[Hashable]) -> str:
    if len(names) == 1:
        return f"{names[0]} comes first"
    return f"{listing(names, most=2)} tie for first"


def _finding(run: Experiment, rows: Rows, result: PermutationImportance) -> tuple[str, str]:
    """In full, and for a small card."""
    first = steps.first_place(result.mean, result.errors)
    if not first:
        brief = f"On {rows.note}, no shuffle clearly lowers the {result.metric}."
        return brief, brief
    modality = run.data.modality
    wording = "“{}”" if run.data.is_text else "{}" if modality.named_features else modality.block_noun + " {}"
    names = [wording.format(block) for block in first]
    cost = f"{_amount(run, result.mean[first[0]])} of {result.metric} on {rows.note}"
    if len(names) == 1:
        lead = f"The model leans most on {names[0]}"
        return f"{lead}: shuffling it costs {cost}.", f"{lead}."
    count = steps.beyond_chance(result.mean, result.errors).sum()
    if min(len(names), count) > LONGEST_TIE:  # how many matter says more than a long list of equals
        plural = {"patch": "patches", "feature": "features", "word": "common words"}[modality.block_noun]
        brief = f"The model clearly leans on {count} of {len(result.mean)} {plural}, and no single one leads."
        return f"{brief} Shuffling one costs up to {cost}.", brief
    return f"Here {_lead(names)}: shuffling {names[0]} costs {cost}.", f"Here {_lead(names)}."


def _conditional_finding(
    run: Experiment, rows: Rows, result: PermutationImportance, plain: PermutationImportance
) -> tuple[str, str]:
    first = steps.first_place(result.mean, result.errors)
    brief = f"Given the other features, {_lead(first) if first else 'none clearly matters'}."
    # Name the features that matter only if they are shuffled freely, or else the one that loses most.
    falls = plain.mean - result.mean
    is_gone = steps.beyond_chance(plain.mean, plain.errors) & (result.mean < plain.mean / 4)
    is_less = steps.beyond_chance(falls, np.hypot(result.errors, plain.errors))
    named = falls[is_gone].nlargest(2) if is_gone.any() else falls[is_less].nlargest(1)
    if named.empty:
        return f"{brief} On {rows.note}, no loss is clearly smaller than with a free shuffle.", brief
    changes = (
        f"of {name} falls from {_amount(run, plain.mean[name])} to {_amount(run, result.mean[name])}"
        for name in named.index
    )
    return f"{brief} On {rows.note}, the loss {', and that '.join(changes)}.", brief


@panel(
    "permutation-importance",
    "Which features does it lean on?",
    "overview",
    "rows",
    "importance_loss",
    "conditional",
    "leaf_size",
    names="Permutation importance; permutation; feature importance; permutation feature importance; PFI; "
    "variable importance; model reliance; mean decrease in accuracy; MDA; which features matter; "
    "conditional permutation importance; conditional importance",
    on_text=True,
)
def permutation(run: Experiment, settings: Settings) -> View:
    """Shuffle one feature among the rows and see how far the score falls. This measures what this model uses on these
    rows, not what is useful: a feature with a correlated twin can look unimportant, because the twin stands in for
    it. Accuracy falls only where a decision flips, which one patch of an image seldom causes. The probability of the
    true class sees smaller changes. A free shuffle also makes impossible rows. A conditional one swaps values only
    between rows that are alike, and so measures what a feature adds to the others: twins then both get about 0.
    In texts, a word's counts are shuffled."""
    if run.data.is_text:
        return _by_word(run, settings)
    data = run.data
    rows, repeats = steps.permutation_plan(data, chosen_rows(run, settings.rows), steps.shuffle_budget(run))
    blocks = steps.affordable_blocks(run)
    loss = steps.loss_for(data, settings.importance_loss)
    result = plain = steps.shuffled(run, rows, repeats, blocks, loss)
    if conditional := steps.conditions(data, settings):
        result = steps.shuffled(run, rows, repeats, blocks, loss, **conditional)
    left_out = len(data.modality.blocks) - len(blocks)

    title = f"{_loss_title(result.metric)}\non {rows.kind}"
    figure, how_to_read = steps.importance_figure(data.modality, data, result, title)
    if conditional:
        figure = steps.conditional_figure(data, result, plain, title)
        how_to_read = (
            f"Values move only within a leaf, of at least {conditional['leaf_size']} rows, of a tree that predicts the "
            "feature from the others. The features with the largest free losses are drawn. Whiskers span two standard "
            "errors each way, and grey bars are not clearly above 0."
        )
    details = sentences(
        f"Unshuffled, the {result.metric} is {score_text(run, result.baseline)}.",
        f"Each loss is the mean of {repeats} shuffles." if repeats > 1 else "Each loss comes from one shuffle.",
        left_out > 0 and f"A short trial of all features picked the {len(blocks)} that moved the outputs most.",
        how_to_read,
        settings.rows == "training" and "Training rows also reward what the model memorised.",
    )
    finding, brief = _conditional_finding(run, rows, result, plain) if conditional else _finding(run, rows, result)
    warning = coverage_warning(poorly_covered(data, rows))
    brief = sentences(brief, warning and "But these rows can make a feature look unused.")
    table = result.to_frame().rename_axis(data.modality.block_noun)
    if conditional:
        table["shuffled freely"] = plain.mean
    notes = (left_out > 0 and f"The {left_out} least used are left out.", warning)
    caption, rest = as_many_as_fit(finding, *notes) if conditional else (sentences(finding, *notes), "")
    return View(figure, table, caption, details=sentences(rest, details), brief=brief)


def _by_word(run: Experiment, settings: Settings) -> View:
    data = run.data
    rows, result = shuffled_words(run, chosen_rows(run, settings.rows), steps.loss_for(data, settings.importance_loss))
    title = f"{_loss_title(result.metric)}\non {rows.kind}"
    figure, how_to_read = steps.importance_figure(data.modality, data, result, title)
    finding, brief = _finding(run, rows, result)
    scope = f"The {len(result.mean)} commonest words are tried."
    details = sentences(
        f"Unshuffled, the {result.metric} is {score_text(run, result.baseline)}.",
        "Each text takes another's count of the word, once: it loses the word, or gains it at its end.",
        "A rare word can decide its few texts and still cost little here.",
        how_to_read,
    )
    table = result.to_frame().drop(columns="standard deviation").rename_axis("word")
    return View(figure, table, sentences(finding, scope), details=details, brief=sentences(brief, scope))


@dataclass(frozen=True)
class _Twins:
    """A feature and its near-copy, with the feature's held-out loss before the copy was added."""

    original: str
    copy: str
    loss_before: float
    error_before: float


def _add_twin(run: Experiment, candidates: tuple[str, ...], loss: str) -> tuple[Experiment, _Twins]:
    """Add a near-copy of the numeric feature that has the largest held-out importance."""
    before = steps.shuffled(
        run, *steps.permutation_plan(run.data, held_out_rows(run.data), steps.BUDGET), steps.blocks_of(run.data), loss
    )
    top = str(before.mean[list(candidates)].idxmax())
    run = with_near_copy(run, top)
    return run, _Twins(top, run.data.table_features[-1], before.mean[top], before.errors[top])


def _group_of(groups: steps.Groups, feature: str) -> Hashable:
    return next(name for name, members in groups.items() if feature in members)


def _twin_finding(run: Experiment, twins: _Twins, groups: steps.Groups, held: PermutationImportance) -> str:
    group = _group_of(groups, twins.original)
    now = held.mean[group]
    error = math.hypot(held.errors[group], twins.error_before)
    change = f"{_amount(run, now)}, against {_amount(run, twins.loss_before)} before the copy"
    if not differs(now - twins.loss_before, error):
        change += ": a tie"
    if twins.copy in groups[group]:
        others = "its copy" if len(groups[group]) == 2 else f"{len(groups[group]) - 1} like it"
        return f"shuffling {twins.original} with {others} costs {change}"
    return f"shuffling {twins.original} costs {change}"


def _twin_refit_finding(run: Experiment, twins: _Twins, groups: steps.Groups, table: pd.DataFrame) -> str:
    group = _group_of(groups, twins.original)
    is_clear = steps.beyond_chance(table["LOFO"], table["LOFO error"])
    if twins.copy in groups[group]:
        return f"Refitting without them costs {_amount(run, table.loc[group, 'LOFO'])}."
    if is_clear[[group, _group_of(groups, twins.copy)]].any():
        return f"Refitting without it costs {_amount(run, table.loc[group, 'LOFO'])}."
    return "Refitting without either twin has no clear cost."


def _noise_finding(run: Experiment, noise: pd.Series) -> str:
    held_out = noise["held-out"] > 0 and differs(noise["held-out"], noise["held-out error"])
    verdict = f"it even costs {_amount(run, noise['held-out'])}" if held_out else "it has no clear effect"
    return f"Pure noise gets {percent(noise['impurity'])} of a forest's impurity; held out, {verdict}."


def _compared_figure(run: Experiment, table: pd.DataFrame, shown: pd.Index, metric: str) -> dict[str, theme.Figure]:
    titles = {
        "held-out": "Shuffled,\nheld-out rows",
        "training": "Shuffled,\ntraining rows",
        "impurity": "A forest's\nimpurity",
        "LOFO": "Refitted\nwithout it",
    }
    parts = {}
    for (column, title), colour in zip(titles.items(), theme.SERIES, strict=False):
        if column not in table:
            continue
        errors = table[f"{column} error"]
        parts[title] = figures.estimates(
            table.loc[shown, column],
            errors,
            steps.beyond_chance(table[column], errors),
            "% of the total" if column == "impurity" else _loss_title(metric),
            shares=column == "impurity" or not run.data.is_regression,
            colour=colour,
        )
    return parts


@panel(
    "importance-compared",
    "Which importance can be believed?",
    "importance",
    "noise_column",
    "near_copy",
    "together",
    "lofo",
    "importance_loss",
    "depth",
    "trees",
    requires=[needs.table("a forest's impurity and added columns are about named features"), needs.refitting],
    names="Impurity, permutation and LOFO; impurity importance; Gini importance; mean decrease in impurity; MDI; "
    "LOFO; leave one feature out; LOCO; drop-column importance; correlated features",
)
def importance_compared(run: Experiment, settings: Settings) -> View:
    """Impurity importance (MDI), and permutation on training rows, both reward whatever the model memorised, so they
    can credit even pure noise. On held-out rows noise scores only by chance. In a forest a near-copy misleads all
    three, because the trees share the work between the twins. Shuffling the twins together restores the loss. Refitting
    without a feature (LOFO) asks something else: not what this model uses, but what no other feature could replace. So
    it gives 0 to both twins."""
    loss = steps.loss_for(run.data, settings.importance_loss)
    noise = ""
    twins = None
    numbers = run.data.movable_features
    if settings.noise_column:
        run = with_noise(run)
        noise = run.data.table_features[-1]
    if settings.near_copy and numbers:
        run, twins = _add_twin(run, numbers, loss)
    groups = correlated_groups(run.data) if settings.together else steps.blocks_of(run.data)

    held_rows, held_repeats = steps.permutation_plan(run.data, held_out_rows(run.data), steps.BUDGET)
    seen_rows, seen_repeats = steps.permutation_plan(run.data, chosen_rows(run, "training"), steps.BUDGET // 2)
    held = steps.shuffled(run, held_rows, held_repeats, groups, loss)
    seen = steps.shuffled(run, seen_rows, seen_repeats, groups, loss)
    shares, share_errors = steps.impurity(run.with_model(ModelSpec.of("random-forest", settings)), groups)
    values = {"held-out": held.mean, "training": seen.mean, "impurity": shares}
    errors = {"held-out error": held.errors, "training error": seen.errors, "impurity error": share_errors}
    table = pd.DataFrame(values | errors).rename_axis("feature")
    first = steps.first_place(held.mean, held.errors)
    first_by_impurity = steps.first_place(shares, share_errors)

    # Whatever the caption names is drawn, however small.
    uncovered = poorly_covered(run.data, held_rows)
    named = [noise, *uncovered, *([twins.original, twins.copy] if twins else [])]
    named_groups = [_group_of(groups, name) for name in named if name]
    shown = figures.ranked(held.mean, steps.beyond_chance(held.mean, held.errors), MOST_COMPARED)
    shown = shown.append(pd.Index([*first_by_impurity[:3], *named_groups])).unique()
    if settings.lofo:  # in a wide table, only what is drawn is worth a training run
        refitted = groups if len(groups) <= MOST_REFITS else {name: groups[name] for name in shown}
        table["LOFO"], table["LOFO error"] = losses_without(run, refitted, loss)
    parts = _compared_figure(run, table, shown, held.metric)
    if twins:
        place = list(shown).index(_group_of(groups, twins.original))
        held_out = next(iter(parts.values()))
        in_points = not run.data.is_regression
        figures.mark_earlier_value(held_out, place, twins.loss_before, "before the copy", shares=in_points)
    figure = charts.side_by_side(parts, share_y=True)
    figure["layout"]["showlegend"] = twins is not None

    leader = _lead(first) if first else "no shuffle clearly lowers the score"
    finding = _twin_finding(run, twins, groups, held) if twins else leader
    if noise:
        second = _noise_finding(run, table.loc[_group_of(groups, noise)])
    elif settings.near_copy and not twins:
        second = "There is no number to copy."
    elif twins and settings.lofo and not uncovered:
        second = _twin_refit_finding(run, twins, groups, table)
    elif twins or uncovered:
        second = coverage_warning(uncovered)
    elif first_by_impurity:
        second = f"By a forest's impurity, {_lead(first_by_impurity)}."
    else:
        second = "The forest makes no clear use of any feature."
    details = sentences(
        f"The shuffles are of this model ({run.spec.kind.title}), on {held_rows.note} and {seen_rows.note}.",
        "The impurity (MDI) is always a random forest's, and its whiskers are over the trees.",
        settings.lofo and "Each refit is scored on all held-out rows. Its whisker leaves out the luck of training.",
        figures.HOW_TO_READ,
        noise and coverage_warning(uncovered),
        len(shown) < len(table) and f"{len(shown)} of {len(table)} are drawn.",
    )
    table = table.sort_values("held-out", ascending=False, kind="stable")
    return View(figure, table, sentences(f"On {held_rows.note}, {finding}.", second), details=details)
