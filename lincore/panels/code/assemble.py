"""From a panel's recipe to a script that runs by itself."""

import ast
import re

from lincore.experiment import Experiment
from lincore.models.language_models import ADDED, MODEL_MENUS
from lincore.panels.code.loading import drawing, loading, opening
from lincore.panels.code.printing import as_text
from lincore.panels.code.recipe import RECIPES, comment
from lincore.panels.code.writer import LIBRARIES, Script, Writer, write_assignment
from lincore.panels.panel import Panel, settled
from lincore.settings.shared import Settings

NO_SHORT_WAY = "No short script does this here, so the panel itself gives the numbers."
NOT_INSTALLED = {"lime", "shap"}  # with lincore
VARIABLES = {"data": ast.Name("data"), "model": ast.Name("model"), "source": ast.Attribute(ast.Name("run"), "source")}


def script(panel: Panel, settings: Settings) -> str:
    """Python that leaves the panel's numbers in `table`, and prints them."""
    settings = settled(settings, [panel])
    written = _from_recipe(panel, settings) or _from_panel(panel, settings)
    steps = "\n".join([*written.lines, "print(table)\n"])
    body = "\n".join([*_adding(panel, settings), opening(settings), *_preamble(panel, settings, steps), steps]).lstrip(
        "\n"
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join([*_imports(written, _names_in(body)), "", body])).lstrip("\n")


def _adding(panel: Panel, settings: Settings) -> list[str]:
    """A line for each transformers model that the panel uses. A folder's path is private, so only its name shows."""
    chosen = [settings[name] for name in MODEL_MENUS if name in panel.setting_names(settings)]
    added = [ADDED[name] for name in chosen if name in ADDED]
    return [f"lincore.add_language_model({one.title if one.is_folder else one.source!r})" for one in added]


def _from_recipe(panel: Panel, settings: Settings) -> Script | None:
    found = RECIPES.get(panel.name)
    if found is None or not found.when(run := Experiment.of(settings)):
        return None
    if "edits" in panel.reads and (settings.greyed or (settings.is_edited and not found.follows_edits)):
        return None
    written = Script()
    writer = Writer(found.function, {"run": run, "settings": settings, **VARIABLES}, written)
    table = writer.write(writer.body)
    if table is None or isinstance(table, ast.Constant):  # the recipe returned None
        return None
    write_assignment(written, ast.Name("table"), table)
    return written


def _from_panel(panel: Panel, settings: Settings) -> Script:
    return Script([comment(NO_SHORT_WAY), _laid_out(f"view = {drawing(panel, settings)}"), "table = view.table"])


def _laid_out(statement: str) -> str:
    return as_text(ast.parse(statement).body[0])


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _preamble(panel: Panel, settings: Settings, steps: str) -> list[str]:
    """The lines that load what the steps use."""
    used = _names_in(steps)
    if used.isdisjoint({"run", "data", "model"}):
        return []
    gives = "predictions" if settings.data.is_regression else "one column of outputs a class"
    variables = {"data": "data = run.data", "model": f"model = run.model  # from a batch to {gives}"}
    loaded = _laid_out(f"run = {loading(settings, with_model=panel.needs == 'model')}")
    return [loaded, *(line for name, line in variables.items() if name in used), ""]


def _imports(written: Script, used: set[str]) -> list[str]:
    """The imports of the names that the script uses, sorted, with one line a module."""
    plain = {line for name, line in LIBRARIES.items() if name in used}
    by_module: dict[str, set[str]] = {}
    for node in written.imports:
        for alias in [alias for alias in node.names if (alias.asname or alias.name) in used]:
            if isinstance(node, ast.ImportFrom):
                by_module.setdefault(str(node.module), set()).add(ast.unparse(alias))
            else:
                plain.add(f"import {ast.unparse(alias)}")
    lines = sorted(plain)
    lines += [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(by_module.items())]
    missing = NOT_INSTALLED.intersection(line.split()[1].partition(".")[0] for line in lines)
    return [f"# pip install {' '.join(sorted(missing))}", *lines] if missing else lines
