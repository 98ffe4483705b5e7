"""A check that a batch fails as a whole."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    """A check of a `RuleSet` that a batch fails.

    Attributes:
        kind: A short fixed word, such as `shift` or `gaps`.
        columns: The columns concerned.
        message: What was found and what is allowed, in words.
    """

    kind: str
    columns: tuple[str, ...]
    message: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"
