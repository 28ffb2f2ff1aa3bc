"""Explanations of a text: its words are coloured."""

from functools import cached_property

import pandas as pd

from lincore.base import Array
from lincore.figures import word_charts
from lincore.figures.theme import Figure
from lincore.methods.text.splitting import SplitText, split_words
from lincore.panels.displays.base import Display
from lincore.words import number


class TextDisplay(Display):
    @property
    def text(self) -> str:
        return self.sample.text

    @cached_property
    def split(self) -> SplitText:
        return split_words(self.text)

    @cached_property
    def decision(self) -> int:
        return int(self.run.decision_for(self.sample))

    def prediction(self) -> str:
        """What the model makes of the text, as a sentence."""
        sample = self.sample
        if self.run.data.is_regression:
            return f"The {sample.output_name} is {number(sample.output)}."
        sureness = self.run.output_text(sample.outputs[self.decision])
        return f"The model says {self.run.data.classes[self.decision]} ({sureness})."

    def about_sample(self) -> str:
        if self.sample.edited:
            return f"For your text, {self.sample.output_name} is {number(self.sample.output)}."
        return super().about_sample()

    def mistake_note(self) -> str:
        """Only this text is read, since a large model needs minutes for all the test texts."""
        data = self.run.data
        if self.sample.edited or not data.has_labels or data.is_regression:
            return ""
        truth = data.y_test[self.sample.number]
        return "" if truth == self.decision else f"Truly {data.classes[truth]}."

    def players(self) -> pd.Index:
        return pd.Index(self.split.words, name="word")

    def mention(self, player: object) -> str:
        return word_charts.quoted(player)

    def background(self) -> str:
        return "its value with every word deleted"

    def repeats_note(self) -> str:
        if len(self.split.spans) == len(self.split.words):
            return ""
        return "A repeated word is deleted everywhere at once, so it has one value for all its places."

    def with_values(self, chart: Figure, values: Array, named: Array) -> Figure:
        return word_charts.beside_its_words(chart, ("Step by step", "In the text"), self.split, values)
