"""A run's record: decisions, sign-offs and the changes between them. Nothing is ever erased."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Literal

from fairgraph_core.errors import FairGraphError, unknown_name

Choice = Literal["accept", "keep", "mask"]
CHOICES: dict[Choice, str] = {"accept": "Accept", "keep": "Must keep", "mask": "Must mask"}
"""Each decision, with the name that readers see."""

LONGEST_NOTE = 2000
LONGEST_NAME = 200
NOT_AUTHENTICATED = "The name is recorded as it was typed. It is not authenticated."


@dataclass(frozen=True)
class Decision:
    """To accept what the method does with an attribute, or that it must be kept or masked."""

    kind: ClassVar[str] = "decision"

    attribute: str
    choice: Choice
    note: str = ""

    def __post_init__(self) -> None:
        if self.choice not in CHOICES:
            raise unknown_name("decision", self.choice, CHOICES)
        _check_text("note", self.note, LONGEST_NOTE)

    def __str__(self) -> str:
        return f"'{self.attribute}': {CHOICES[self.choice].lower()}."


@dataclass(frozen=True)
class SignOff:
    """An approval or rejection of the run that had this `fingerprint`. `time` is in UTC.

    `verdict` is the policy's as it then stood, and is empty without one or before format 3.
    """

    kind: ClassVar[str] = "sign-off"

    name: str
    approved: bool
    time: str
    fingerprint: str
    note: str = ""
    verdict: str = ""

    def __post_init__(self) -> None:
        _check_text("name", self.name, LONGEST_NAME)
        _check_text("note", self.note, LONGEST_NOTE)
        if not self.name.strip():
            raise FairGraphError("A sign-off needs a name. Type yours.")

    def __str__(self) -> str:
        when = self.time[:16].replace("T", " at ")
        return f"{'Approved' if self.approved else 'Rejected'} by {self.name} on {when} UTC."


@dataclass(frozen=True)
class Change:
    """A new result or comparison."""

    kind: ClassVar[str] = "change"

    text: str
    note: str = ""

    def __str__(self) -> str:
        return self.text


Entry = Decision | SignOff | Change
_KINDS: dict[str, type[Entry]] = {each.kind: each for each in (Decision, SignOff, Change)}


def latest_decisions(history: Iterable[Entry]) -> dict[str, Decision]:
    """The decision in force for each attribute that has one."""
    return {entry.attribute: entry for entry in history if isinstance(entry, Decision)}


def with_states(history: Sequence[Entry], status: str) -> Iterator[tuple[Entry, str]]:
    """Each entry, with "void" or "replaced" if it no longer holds. `status` is the run's."""
    latest = latest_decisions(history)
    for index, entry in enumerate(history, start=1):
        if isinstance(entry, SignOff):
            later = history[index:]
            changed = status == "void" or not all(isinstance(each, SignOff) for each in later)
            yield entry, "void" if changed else "replaced" if later else ""
        elif isinstance(entry, Decision) and latest[entry.attribute] is not entry:
            yield entry, "replaced"
        else:
            yield entry, ""


def entry_to_json(entry: Entry) -> dict[str, Any]:
    return {"kind": entry.kind, **asdict(entry)}


def entry_from_json(saved: Mapping[str, Any]) -> Entry:
    values = dict(saved)
    return _KINDS[values.pop("kind")](**values)


def _check_text(what: str, text: str, longest: int) -> None:
    if not isinstance(text, str):
        raise FairGraphError(f"The {what} must be text, not {text!r}.")
    if len(text) > longest:
        raise FairGraphError(
            f"The {what} has {len(text):,} characters. Shorten it to at most {longest:,}."
        )
