"""What can be wrong with a case, and a verdict on it. The key holds the true verdict, and a hand-in the student's."""

from dataclasses import dataclass

FLAWS = {
    "leak": "A column leaks the outcome",
    "proxy": "A column stands in for a group that was left out",
    "labels": "The labels are wrong in one slice",
    "reversal": "An effect reverses within a range",
    "pocket": "A rule hides in two columns together",
    "cliff": "A small change crosses a cliff",
    "tag": "A mark gives away one class's images",
    "shortcut": "A word gives away one class's texts",
    "none": "Nothing is wrong",
}
MEANINGS = {
    "leak": "The model leans on a column that is not yet known when it has to predict.",
    "proxy": "The model treats groups differently, through a column that tells them apart.",
    "labels": "In one slice of the rows, the recorded outcome is often not the real one.",
    "reversal": "Over a part of one column's range, the output moves the wrong way.",
    "pocket": "For a few rows, where two columns are both near an end of their range, the output is far off.",
    "cliff": "At one value of a column, the output jumps where it should change gradually.",
    "tag": "The model knows a class by a mark on its images, and not by what they show.",
    "shortcut": "The model knows a class by a word that was added to its texts, and not by what they say.",
    "none": "The model makes mistakes, as all do, but it has none of these flaws.",
}
RULE = "A case has one flaw at most. A suspicious column, mark or word counts only if the model clearly leans on it."
SHAPES = ("reversal", "pocket", "cliff")  # the flaws of columns whose effect should be steady
NOWHERE = "nowhere"  # the place that goes with "none"


@dataclass(frozen=True)
class Verdict:
    flaw: str
    where: str

    def __str__(self) -> str:
        return FLAWS[self.flaw] if self.flaw == "none" else f"{FLAWS[self.flaw]}: {self.where}"

    def points(self, answer: "Verdict") -> tuple[int, int]:
        """Give one point for the kind of flaw and one for its place, independently."""
        return int(self.flaw == answer.flaw), int(self.where == answer.where)


SOUND = Verdict("none", NOWHERE)


def slice_name(column: str, value: str) -> str:
    return f"{column} = {value}"


def pair_name(first: str, second: str) -> str:
    return " and ".join(sorted([first, second]))


def slice_parts(where: str) -> tuple[str, str]:
    column, _, value = where.partition(" = ")
    return column, value
