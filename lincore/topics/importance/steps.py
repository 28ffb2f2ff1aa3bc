"""Which features the whole model leans on: by shuffling them, and by a forest's impurity."""

from collections.abc import Hashable, Mapping, Sequence
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from lincore.data.modality import Images, Modality
from lincore.figures.theme import Figure
from lincore.methods.permutation import PermutationImportance, permutation_importance
from lincore.methods.ranking import differs, leaders, mean_error
from lincore.models.adapters import FittedEstimator
from lincore.models.catalogue import OWN_MODEL
from lincore.models.encoder import Encoder
from lincore.panels.explaining import shown_note
from lincore.panels.kit import Dataset, Experiment, NotApplicable, charts
from lincore.panels.rows import Rows
from lincore.panels.whole_model import most_used
from lincore.topics.importance import figures
from lincore.topics.importance.settings import Settings
from lincore.words import sentences

BUDGET = 30_000  # rows that one panel may send to the model
IMAGE_BUDGET = 100_000
FEWEST_ROWS = 200
MOST_MEASURED = 75  # features of a table that is too wide for the budget

Groups = Mapping[Hashable, Sequence[Hashable]]  # the features that are shuffled together, under each name


def shuffle_budget(run: Experiment) -> int:
    """The most rows to send to the model. One patch matters little, so images get more if the model is quick."""
    is_quick = run.spec.name != OWN_MODEL and not run.spec.kind.load
    return IMAGE_BUDGET if run.data.modality.is_heavy and is_quick else BUDGET


def permutation_plan(data: Dataset, rows: Rows, budget: int) -> tuple[Rows, int]:
    """The rows to use and the number of shuffles. Rows come first, since a new row says more than a new shuffle."""
    affordable = max(FEWEST_ROWS, budget // len(data.modality.blocks))
    used = rows.some(FEWEST_ROWS if data.modality.is_huge else affordable)
    return used, min(data.modality.afford(10, heavy=3), affordable // len(used))


def loss_for(data: Dataset, choice: str) -> str:
    """The loss to measure: the setting `importance_loss` if the model gives probabilities, and else the score."""
    return choice if data.classes and data.has_probabilities else "score"


def conditions(data: Dataset, settings: Settings) -> dict[str, Any]:
    """The arguments that make the shuffles conditional, if they are to be."""
    is_conditional = settings.conditional and data.table_features
    return {"conditional": True, "leaf_size": int(settings.leaf_size)} if is_conditional else {}


def shuffled(
    run: Experiment, rows: Rows, repeats: int, groups: Groups, loss: str, **conditional: Any
) -> PermutationImportance:
    if conditional and len(rows) < 2 * conditional["leaf_size"]:
        offer = {"leaf_size": "2"} if len(rows) >= 4 else {"conditional": "off"}
        raise NotApplicable(
            f"{len(rows):,} {rows.kind} are too few for two leaves of {conditional['leaf_size']}.", **offer
        )
    if len(rows) < 2:
        raise NotApplicable(f"Shuffling needs at least two {rows.kind}.")
    if run.data.is_regression and np.ptp(rows.truth) == 0:
        raise NotApplicable(f"{run.data.target} is the same in {rows.note}, so R² is undefined.")
    return permutation_importance(
        run.model,
        run.data.columns.decode(rows.matrix),
        rows.truth,
        n_repeats=repeats,
        random_state=run.seed,
        groups=groups,
        loss=loss,
        drawn_from=rows.available,
        **conditional,
    )


def blocks_of(data: Dataset) -> Groups:
    """Each feature, or each patch of an image, with the names of its columns."""
    names = data.columns.names
    return {block: [names[position] for position in positions] for block, positions in data.modality.blocks.items()}


def affordable_blocks(run: Experiment) -> Groups:
    """All blocks, unless a table is too wide for each feature to get enough rows. A short trial then picks some."""
    blocks = blocks_of(run.data)
    names = run.data.table_features
    if len(names) <= BUDGET // FEWEST_ROWS:
        return blocks
    return {names[position]: blocks[names[position]] for position in most_used(run, MOST_MEASURED)}


def beyond_chance(values: pd.Series, errors: pd.Series) -> pd.Series:
    """Whether each importance is clearly above 0."""
    return pd.Series([value > 0 and differs(value, errors[name]) for name, value in values.items()], values.index)


def first_place(values: pd.Series, errors: pd.Series) -> list[Hashable]:
    """The most important feature and all that tie with it. The list is empty if none is clearly above 0."""
    return leaders(values, errors) if beyond_chance(values, errors).any() else []


def impurity(forest: Experiment, groups: Groups) -> tuple[pd.Series, pd.Series]:
    """Each group's share of the impurity that a forest's splits remove, and its standard error over the trees."""
    model = forest.model
    assert isinstance(model, FittedEstimator)
    assert isinstance(model.front, Encoder)
    # A text feature is several inputs, one for each of its values.
    feature_of_input = np.array(forest.data.table_features)[model.front.sources]
    by_tree = np.array([tree.feature_importances_ for tree in model.estimator.estimators_])
    by_forest = model.estimator.feature_importances_

    shares = {}
    errors = {}
    for name, features in groups.items():
        is_member = np.isin(feature_of_input, list(map(str, features)))
        shares[name] = by_forest[is_member].sum()
        errors[name] = mean_error(by_tree[:, is_member].sum(axis=1))
    return pd.Series(shares), pd.Series(errors)


@singledispatch
def importance_figure(
    modality: Modality, data: Dataset, result: PermutationImportance, title: str
) -> tuple[Figure, str]:
    """A figure of the importances, and a sentence on how to read it."""
    is_clear = beyond_chance(result.mean, result.errors)
    shown = figures.ranked(result.mean, is_clear, figures.FEW_BARS)
    chart, compact = (
        figures.estimates(result.mean[names], result.errors, is_clear, title, shares=not data.is_regression)
        for names in (shown, figures.ranked(result.mean, is_clear, figures.SMALL_BARS))
    )
    left_out = shown_note(len(result.mean), figures.FEW_BARS)
    return charts.with_compact(chart, compact, 320), sentences(figures.HOW_TO_READ, left_out)


def conditional_figure(
    data: Dataset, result: PermutationImportance, plain: PermutationImportance, title: str
) -> Figure:
    """The conditional losses, each before a pale bar for the plain one, and in the plain ones' order."""
    is_clear = beyond_chance(result.mean, result.errors)
    shares = not data.is_regression

    def drawn(most: int) -> Figure:
        earlier = plain.mean.nlargest(most)
        chart = figures.estimates(result.mean[earlier.index], result.errors, is_clear, title, shares=shares)
        figures.mark_earlier_value(chart, np.arange(len(earlier)), earlier.to_numpy(), "shuffled freely", shares=shares)
        return chart

    return charts.with_compact(drawn(figures.FEW_BARS), drawn(figures.SMALL_BARS), 320)


@importance_figure.register
def _on_mean_image(modality: Images, data: Dataset, result: PermutationImportance, title: str) -> tuple[Figure, str]:
    mean_image = modality.as_input(data.train[:2000].mean(axis=0))
    named = first_place(result.mean, result.errors)[:3]
    is_clear = beyond_chance(result.mean, result.errors)
    shares = not data.is_regression
    chart = figures.patch_losses(mean_image, modality.patches, result, is_clear, title, named, shares=shares)
    return chart, (
        "Patches are numbered row by row from 0, and drawn over the mean image. Only those that are two standard "
        "errors above 0 are coloured."
    )
