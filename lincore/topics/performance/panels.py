"""How good is a classifier, and what can each measure hide?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lincore.figures import charts, theme
from lincore.methods.batches import in_chunks
from lincore.methods.evaluation import scores
from lincore.methods.ranking import STANDARD_ERRORS, differs, leaders, share_error
from lincore.panels import many_classes, needs
from lincore.panels.kit import Click, Experiment, NotApplicable, View, panel, pick_sample
from lincore.panels.model_scores import positive_scores
from lincore.topics.performance import figures
from lincore.topics.performance.displays import confident_samples
from lincore.topics.performance.settings import ANY, Settings
from lincore.words import number, percent, points, rows_note, sentences

CELL = ("true_class", "predicted_class")


def _matrix(run: Experiment, settings: Settings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The counts, and the table that the settings ask for."""
    counts = many_classes.confusion(run)
    return counts, counts.div(counts.sum(axis=1).replace(0, np.nan), axis=0) if settings.shares else counts


def _pick_cell(run: Experiment, settings: Settings, click: Click) -> Mapping[str, str]:
    """Select the clicked cell. A second click clears the selection."""
    drawn = many_classes.most_confused(run, _matrix(run, settings)[1])
    true_class = drawn[round(click.y)]
    predicted_class = drawn[round(click.x)]
    if (true_class, predicted_class) == (settings.true_class, settings.predicted_class):
        return {"true_class": ANY, "predicted_class": ANY}
    return {"true_class": true_class, "predicted_class": predicted_class}


def _commonest_mistake(table: pd.DataFrame, shares: bool) -> str:
    off_diagonal = table.mask(np.eye(len(table), dtype=bool)).stack().dropna()
    if not off_diagonal.any():
        return ""
    size = off_diagonal.max()
    true_class, predicted_class = off_diagonal.idxmax()
    times = "once" if size == 1 else f"{number(size)} times"
    share = f"{size:.0%}" if size >= 0.01 else percent(size)  # as its cell writes it
    amount = f"{share} of that class" if shares else times
    if len(leaders(off_diagonal)) > 1:
        return f"No mistake is commoner here than taking {true_class} for {predicted_class} ({amount})."
    return f"Its commonest mistake here is to take {true_class} for {predicted_class} ({amount})."


@panel(
    "confusion-matrix",
    "Which classes does it confuse?",
    "overview",
    "shares",
    *CELL,
    on_click=_pick_cell,
    requires=[needs.classes("A confusion matrix")],
    names="Confusion matrix; false positives; false negatives",
    on_text=True,
)
def confusion_matrix(run: Experiment, settings: Settings) -> View:
    """Rows are the truth and columns the prediction, on rows that the model never saw. Accuracy is the diagonal's share
    of everything. Balanced accuracy averages each row's share instead, so rare classes count as much as common."""
    data = run.data
    counts, table = _matrix(run, settings)
    found = scores.classification_scores(data.y_test, run.predicted, 0)
    accuracy = found["accuracy"]
    balanced = found["balanced accuracy"]

    finding = f"The model gets {percent(accuracy)} of the {len(data.test):,} test rows right"
    if accuracy - balanced > 0.05:
        recalls = np.diag(counts) / counts.sum(axis=1).replace(0, np.nan)
        finding += f", but only {percent(recalls.min())} of those that are {recalls.idxmin()}"
    caption = sentences(f"{finding}.", _commonest_mistake(table, settings.shares))
    details = (
        f"Balanced accuracy is {percent(balanced)}. On as many other rows, accuracy would stray by about "
        f"{number(100 * share_error(accuracy, len(data.test)), 2)} points (one standard error)."
    )
    drawn = many_classes.most_confused(run, table)
    which = "that occur" if len(drawn) == len(table) else "most confused"
    details = sentences(details, many_classes.drawn_note(run, len(drawn), which))
    row = drawn.index(settings.true_class) if settings.true_class in drawn else None
    column = drawn.index(settings.predicted_class) if settings.predicted_class in drawn else None
    figure = figures.confusion(table.loc[drawn, drawn], row, column, shares=settings.shares)
    return View(figure, table, caption, details=details, brief=f"{finding}.", accuracy=accuracy, balanced=balanced)


def _against_training(held: float, held_rows: int, seen: float, seen_rows: int, available: int) -> str:
    on_test = f"{percent(held)} of the {held_rows:,} test rows"
    on_training = f"{percent(seen)} of {rows_note(seen_rows, available, 'rows')} that it trained on"
    if seen_rows < available:  # a pre-trained network, most of whose images are not here
        on_training += f" (±{points(STANDARD_ERRORS * share_error(seen, seen_rows))})"
    error = np.hypot(share_error(held, held_rows), share_error(seen, seen_rows))
    if not differs(seen - held, error):
        return (
            f"New rows are not clearly harder: the model is right on {on_test} and {on_training}, a tie within chance."
        )
    if seen > held:
        return f"The training score flatters: the model is right on {on_training}, but on only {on_test}."
    return f"The test rows are the easier ones: the model is right on {on_test}, but on only {on_training}."


@panel(
    "classification-scores",
    "Does it do as well on new rows?",
    "performance",
    "positive",
    requires=[needs.classes("Counting right and wrong answers")],
    names="Classification metrics; metrics; accuracy; precision; recall; F1 score; evaluation metrics",
    on_text=True,
)
def classification_scores(run: Experiment, settings: Settings) -> View:
    """Precision is the share of predicted positives that are right; recall is the share of true positives that are
    found. A score on training rows shows what the model can remember. Only the held-out score shows what it learnt."""
    data = run.data
    positive = data.classes.index(settings.positive)
    table = scores.classification_scores(data.y_test, run.predicted, positive).to_frame("held out")
    table = table.rename_axis("measure")
    held = table.loc["accuracy", "held out"]
    if not data.has_training_rows or (data.is_text and run.spec.kind.load):  # an added one learnt from other texts
        caption = (
            f"The model is right on {percent(held)} of these {len(data.test):,} rows. Its training rows are not known, "
            "so there is nothing to compare with."
        )
    else:
        seen = run.seen_rows(most=len(data.train))
        predicted = in_chunks(run.model.decisions, data.train[seen])
        table["training"] = scores.classification_scores(data.y_train[seen], predicted, positive)
        training = table.loc["accuracy", "training"]
        caption = _against_training(held, len(data.test), training, len(seen), run.model.rows_used)
    details = sentences(
        f"Precision and recall are for {settings.positive} against the rest.",
        table.isna().any(axis=None) and "A share of no rows is undefined.",
    )
    drawn = table.rename({name: f"{name} for\n{settings.positive}" for name in ("precision", "recall")})
    return View(charts.bars(drawn, "score", shares=True), table, caption, details=details)


@panel(
    "threshold",
    "Where should the line be drawn?",
    "performance",
    "positive",
    "threshold",
    requires=[needs.classes("A threshold")],
    names="ROC and precision-recall; ROC; AUC; receiver operating characteristic; area under the curve; "
    "precision-recall curve; PR curve; decision threshold; sensitivity and specificity",
    on_text=True,
)
def threshold(run: Experiment, settings: Settings) -> View:
    """A classifier gives a score; the threshold makes it a decision. Lowering it finds more positives and raises more
    false alarms. The ROC curve shows every threshold at once, and its area (AUC) is the chance that a random positive
    scores above a random negative, with a draw counted as half."""
    is_positive, probability = positive_scores(run, settings, "A threshold")
    classes = run.data.classes
    name = settings.positive
    index = classes.index(name)
    rest = classes[1 - index] if len(classes) == 2 else f"not {name}"
    own_decisions = run.predicted == index
    decisions = scores.at_threshold(probability, settings.threshold, own_decisions)
    counts = scores.confusion(is_positive, decisions, (rest, name))
    (tn, fp), (fn, tp) = counts.to_numpy()
    tpr = tp / (tp + fn)
    fpr = fp / (fp + tn)
    curve, area = scores.roc(is_positive, probability)

    caption = (
        f"With the line at {settings.threshold:g}, the model finds {percent(tpr)} of the {tp + fn:,} test rows of "
        f"{name}, and wrongly flags {percent(fpr)} of the other {fp + tn:,}."
    )
    changed = np.count_nonzero(decisions != own_decisions)
    if changed and settings.threshold == 0.5:
        caption += f" Its own choice of class differs on {changed:,}."
    details = sentences(
        f"Its precision is {percent(tp / (tp + fp))}." if tp + fp else "It selects nobody, so precision is undefined.",
        f"The AUC, {number(area)}, does not depend on the threshold.",
        len(classes) > 2 and "Left to itself it picks the likeliest class, which needs no probability of one half.",
    )
    groups = {rest: probability[~is_positive], name: probability[is_positive]}
    colours = (theme.class_colour(1 - index) if len(classes) == 2 else theme.MUTED, theme.class_colour(index))
    figure = figures.threshold(groups, colours, settings.threshold, curve, area, counts)
    return View(figure, counts, caption, details=details, auc=area, fpr=fpr, tpr=tpr)


@panel(
    "class-imbalance",
    "Can a useless model look accurate?",
    "performance",
    "positive",
    "threshold",
    "prevalence",
    requires=[needs.classes("Class imbalance")],
    names="Class imbalance; imbalanced data; accuracy paradox; prevalence; base rate",
    on_text=True,
)
def class_imbalance(run: Experiment, settings: Settings) -> View:
    """The test rows are reweighted so that positives are as rare as the slider says; the model is not retrained. When
    they are rare, saying "no" to everything is nearly always right. Balanced accuracy and recall are not fooled.
    A model that raises any false alarm loses precision as positives grow rare, though it is the same model."""
    is_positive, probability = positive_scores(run, settings, "Class imbalance")
    share = settings.prevalence
    own_decisions = run.predicted == run.data.classes.index(settings.positive)
    decisions = scores.at_threshold(probability, settings.threshold, own_decisions)
    model = scores.at_prevalence(is_positive, decisions, share)
    never = scores.at_prevalence(is_positive, np.zeros_like(is_positive), share)
    table = pd.DataFrame({"this model": model, "always says no": never}).rename_axis("measure")

    lead = never["accuracy"] - model["accuracy"]
    if not differs(lead, scores.accuracy_error_at_prevalence(is_positive, decisions, share)):
        verdict = "ties with"
    else:
        verdict = "beats" if lead > 0 else "loses to"
    caption = (
        f"With the {len(is_positive):,} test rows reweighted so that {percent(share)} are {settings.positive}, "
        f"“always says no” {verdict} the model on accuracy: "
        f"{percent(never['accuracy'])} against {percent(model['accuracy'])}. "
        f"Its balanced accuracy is a coin's {percent(never['balanced accuracy'])}, against "
        f"{percent(model['balanced accuracy'])}."
    )
    details = (
        f"The model's threshold is {settings.threshold:g}. As they come, {percent(is_positive.mean())} of the rows "
        f"are {settings.positive}. Precision is undefined when nobody is selected."
    )
    return View(charts.bars(table, "score", shares=True), table, caption, details=details)


def _in_cell(rows: pd.DataFrame, true_class: str, predicted_class: str) -> tuple[pd.DataFrame, str]:
    """The rows of a cell of the matrix, or the mistakes in a row or column, and the words for what they are."""
    if true_class != ANY:
        rows = rows[rows["true class"] == true_class]
    if predicted_class != ANY:
        rows = rows[rows["predicted"] == predicted_class]
    if true_class == predicted_class != ANY:
        return rows, f"rightly taken for {true_class}"
    wrong = rows[rows["true class"] != rows["predicted"]]
    if true_class == predicted_class == ANY:
        return wrong, "misclassified"
    if true_class == ANY:
        return wrong, f"wrongly taken for {predicted_class}"
    if predicted_class == ANY:
        return wrong, f"{true_class} taken for another class"
    return wrong, f"{true_class} taken for {predicted_class}"


@panel(
    "mistakes",
    "Which samples are in that cell?",
    "performance",
    *CELL,
    "sample",
    on_click=pick_sample,
    requires=[needs.classes("Sorting mistakes by class"), needs.labels],
    names="Error analysis; misclassified samples",
    on_text=True,
)
def mistakes(run: Experiment, settings: Settings) -> View:
    """The most confident come first. A confident mistake is worth explaining: it may be a wrong label, a sample unlike
    the training rows, or a shortcut that the model took. Click one to select it."""
    data = run.data
    names = np.array(data.classes)
    rows = pd.DataFrame({"true class": names[data.y_test], "predicted": names[run.predicted]})
    rows["confidence"] = run.test_outputs[rows.index, run.predicted]
    table, what = _in_cell(rows, settings.true_class, settings.predicted_class)
    if table.empty:
        reason = f"None of the {len(rows):,} test rows is {what}."
        wrong = np.count_nonzero(data.y_test != run.predicted)
        if not wrong:
            raise NotApplicable(reason)
        raise NotApplicable(f"{reason} The model gets {wrong:,} wrong in all.", true_class=ANY, predicted_class=ANY)
    table = table.sort_values("confidence", ascending=False, kind="stable").rename_axis("test sample")

    surest = leaders(table["confidence"])
    confidence = run.output_text(table["confidence"].iloc[0])
    if len(table) == 1:
        finding = f"1 is {what}: sample {surest[0]}, with a confidence of {confidence}"
    elif len(surest) == 1:
        finding = f"{len(table):,} are {what}. The model is surest of sample {surest[0]}, at {confidence}"
    else:
        finding = f"{len(table):,} are {what}. The highest confidence, {confidence}, is shared by {len(surest):,}"
    caption = f"Of the {len(rows):,} test rows, {finding}."
    figure, shown = confident_samples(data.modality, data, table, settings.sample)
    details = f"The figure shows the {shown} most confident." if shown < len(table) else ""
    if data.modality.named_features:
        features = data.columns.decode(data.test[table.index]).set_axis(table.index)
        table = pd.concat([table, features], axis=1)
    if data.is_text:
        table["text"] = data.columns.decode(data.test[table.index])
    return View(figure, table, caption, details=details)
