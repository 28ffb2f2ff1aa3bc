"""Every panel, by name and by page. A function with `@panel` in any module of a topic is listed."""

import difflib
import importlib
import pkgutil

from lincore import topics
from lincore.base import require_one_of
from lincore.catalogue.settings import SETTINGS
from lincore.panels.panel import REGISTRY, Panel

# The menu's sections. Each page has its name in a link, and its title.
SECTIONS = {
    "": {"overview": "Overview"},
    "Linearity": {
        "linearity": "Linearity",
        "compare": "Compare models",
        "network": "Inside a network",
    },
    "Explanations": {
        "interpretable": "Interpretable models",
        "importance": "Feature importance",
        "effects": "Feature effects",
        "prediction": "One prediction",
        "summaries": "Shapley values",
        "gradients": "Gradients and saliency",
        "learnt": "What a network has learnt",
        "adversarial": "Adversarial examples",
        "language": "Inside a language model",
    },
    "Judging a model": {
        "performance": "Performance",
        "unlabelled": "Without labels",
        "validation": "Validation",
        "fairness": "Fairness",
    },
}
PAGES = {name: title for pages in SECTIONS.values() for name, title in pages.items()}
# A page's handout keeps the panels that a release had there.
FORMERLY_ON = {
    "importance": "partial-dependence partial-dependence-2d accumulated-effects interactions",
    "summaries": "additive-shapes tree-diagram surrogate-tree surrogate-fidelity surrogate-map lime-fooled",
    "prediction": "shapley-values lime-to-shap gradients integrated-gradients deeplift grad-cam "
    "attention saliency-check",
}
OVERVIEW = ("linearity-map", "confusion-matrix", "lime", "permutation-importance", "fairness-rates")

for module in pkgutil.walk_packages(topics.__path__, f"{topics.__name__}."):
    importlib.import_module(module.name)

for found in REGISTRY.values():
    require_one_of("page", found.page, PAGES)
    if unknown := [setting for setting in found.reads if setting not in SETTINGS]:
        raise ValueError(f"The panel {found.name!r} reads {unknown[0]!r}, which is not a setting.")

_BY_PAGE = sorted(REGISTRY.values(), key=lambda found: (list(PAGES).index(found.page), found.function.__module__))
PANELS = {name: REGISTRY[name] for name in OVERVIEW} | {found.name: found for found in _BY_PAGE}


def find_panel(name: str) -> Panel:
    if name not in PANELS:
        alike = [known for known in PANELS if str(name) in known] or difflib.get_close_matches(str(name), PANELS)
        hint = f" Did you mean {' or '.join(alike[:3])}?" if alike else ""
        raise ValueError(f"There is no panel called {name!r}.{hint} `lincore panels` lists them.")
    return PANELS[name]


def panels_of(page: str) -> list[Panel]:
    require_one_of("page", page, PAGES)
    own = [found for found in PANELS.values() if found.page == page]
    return own + [PANELS[name] for name in FORMERLY_ON.get(page, "").split()]
