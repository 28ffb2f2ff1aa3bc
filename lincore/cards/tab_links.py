"""Which tabs a link's `tab=…` opens. Links outlive the layout, so a tab may have been renamed, split or moved."""

from lincore.cards.layout import Tab
from lincore.cards.pages import TABS

# A name in released links, and the tabs that hold its panels. Such a link shows them under each other.
FORMER_TABS = {
    "anatomy": ("one-point", "decision-regions"),
    "all-models": ("maps", "ranking"),
    "one-hyperparameter": ("hyperparameter", "regions"),
    "layers": ("by-layer", "logits"),
    "between-images": ("blend", "between-classes"),
    "permutation-and-impurity": ("shuffle-or-refit",),
    "surrogate": ("surrogate-tree", "fidelity"),
    "lime-step-by-step": ("lime", "lime-fit"),
    "side-by-side": ("methods", "deletion"),
    "trust": ("linear-range", "local-fit"),
    "gradients": ("slopes", "deeplift"),
    "where-it-looks": ("grad-cam", "attention-map"),
    "attention": ("attention-map", "grad-cam"),
    "rates": ("by-group", "counts-and-roc"),
    "compas": ("compas-scores", "leaving-race-out"),
}
# A released link names no tab if the first is open. These pages' first tabs have been split, so new links name them.
FORMER_FIRST_TAB = {"linearity": "anatomy", "compare": "all-models", "network": "layers", "fairness": "rates"}


def tabs_named(name: str, page: str) -> list[Tab]:
    on_page = {tab.name: tab for tab in TABS[page]}
    return [on_page[present] for present in FORMER_TABS.get(name, (name,)) if present in on_page]


def page_with_tab(name: str, linked_page: str) -> str:
    """The linked page, unless only another one has this tab."""
    return next((page for page in (linked_page, *TABS) if tabs_named(name, page)), linked_page)
