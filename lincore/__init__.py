"""lincore: see where a machine-learning model bends, and how far its explanations hold."""

from lincore.base import NotApplicable
from lincore.data.catalogue import load_dataset
from lincore.data.reader import read_table
from lincore.methods.attacks import attack
from lincore.methods.dependence import joint_dependence, partial_dependence
from lincore.methods.fairness import group_rates
from lincore.methods.gradients import input_gradient, integrated_gradients
from lincore.methods.lattice import Lattice, linearity_map
from lincore.methods.lime import lime_image, lime_tabular
from lincore.methods.linearity import LinearityMeasure, infer_feature_range, linearity_measure
from lincore.methods.permutation import permutation_importance
from lincore.methods.shapley import shapley_values
from lincore.methods.thresholds import fit_thresholds
from lincore.notebook import draw_panel, load_experiment, plot

__all__ = [
    "Lattice",
    "LinearityMeasure",
    "NotApplicable",
    "attack",
    "draw_panel",
    "fit_thresholds",
    "group_rates",
    "infer_feature_range",
    "input_gradient",
    "integrated_gradients",
    "joint_dependence",
    "lime_image",
    "lime_tabular",
    "linearity_map",
    "linearity_measure",
    "load_dataset",
    "load_experiment",
    "partial_dependence",
    "permutation_importance",
    "plot",
    "read_table",
    "shapley_values",
]
