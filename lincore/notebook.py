"""The dashboard's experiments and figures, from Python. Panels load on first use, to keep `import lincore` light."""

from typing import TYPE_CHECKING, Any

from lincore.experiment import Experiment
from lincore.own_data import settings_from

if TYPE_CHECKING:
    from lincore.panels.panel import View


def load_experiment(**settings: Any) -> Experiment:
    """The dashboard's `.data` and fitted `.model`, for settings named as in a link."""
    return Experiment.of(settings_from(settings))


def draw_panel(name: str, /, **settings: Any) -> "View":
    """A panel's `.figure`, `.table` and `.caption`. It displays itself in a notebook."""
    from lincore.panels.catalogue import find_panel

    return find_panel(name).draw(settings_from(settings))


def plot(result: Any) -> Any:
    """A Plotly figure for the result of a public function."""
    from lincore.figures.results import figure_of
    from lincore.figures.spec import as_plotly, to_spec

    return as_plotly(to_spec(figure_of(result)))
