"""The domain of a line of free text, such as a prompt."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Typed:
    default: str
    longest: int  # in characters. A short text gets a narrow field

    def parse(self, text: str) -> str:
        if len(text) > self.longest:
            raise ValueError(f"expected at most {self.longest:,} characters, not {len(text):,}")
        if not text:  # a link leaves out an empty setting, so it would come back as the default
            raise ValueError("it is empty")
        return text.encode(errors="replace").decode()  # half of an emoji cannot be written to a file

    def write(self, value: str) -> str:
        return value
