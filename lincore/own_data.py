"""A user's table, and perhaps model, from the options that flags, links and Python calls share."""

from collections.abc import Mapping
from typing import Any

from lincore.data.dataset import Dataset
from lincore.data.reader import READING_OPTIONS, UserFile
from lincore.models.own import OwnModel
from lincore.settings.resolve import resolve_strictly
from lincore.settings.values import Settings

OPTIONS = ("csv", "model_file", *READING_OPTIONS)


def open_own_data(options: Mapping[str, Any]) -> Dataset | None:
    given = {name: options[name] for name in OPTIONS if options.get(name)}
    if not given:
        return None
    if "csv" not in given or "target" not in given:
        raise ValueError("Your own data needs both a file (--csv) and its target column (--target).")
    file = UserFile.open(given["csv"], **{name: given.get(name) for name in ("encoding", "separator", "decimal")})
    leave_out = given.get("leave_out", ())
    if "model_file" in given:
        return OwnModel.load(given["model_file"]).dataset(file, given["target"], given.get("group"), leave_out)
    return file.dataset(given["target"], task=given.get("task"), group=given.get("group"), leave_out=leave_out)


def settings_from(options: Mapping[str, Any]) -> Settings:
    """Checked settings, from a mix of settings and the options above."""
    return resolve_strictly(
        {name: value for name, value in options.items() if name not in OPTIONS}, open_own_data(options)
    )
