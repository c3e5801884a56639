"""Findings as data: each is a kind with its facts, which `templates.toml` turns into a sentence.

The app, the terminal and the report all show these, so they cannot disagree. The sentences are
plain text that holds users' names for things. Escape them to show them.
"""

import tomllib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any

from fairgraph_core._utils.words import quote_all

MOST_WORDS = 70
TITLE, LEAD, ABOUT, NEXT = "title", "lead", "What this is about", "What to do"
NO_CERTIFICATE = (
    "None of this shows that the data, or a model trained on it, is fair or lawful. It covers one "
    "way of grouping people."
)

_TOPICS = tomllib.loads(files(__package__).joinpath("templates.toml").read_text("utf-8"))
TOPICS = tuple(_TOPICS)
TEMPLATES = {kind: (topic, form) for topic in TOPICS for kind, form in _TOPICS[topic].items()}
_LONGEST_NAME, _MOST_NAME_WORDS = 36, 5
_HEADLINE_ORDER = (
    "collapsed_model", "chance", "reversed", "undefined", "unmeasured", "tie", "held_out",
    "counted", "not_served", "none_met", "range", "more_people", "aim_lower", "try_new",
    "score_more", "forecast", "coverage", "shortfall", "other_gap_grew", "more_wrong", "as_wrong",
    "error", "ranks_worse", "passed_by", "needs_group", "needs_no_group", "done",
)  # fmt: skip
"""What follows the title and the lead into a headline while there is room, most needed first."""


class Finding:
    """One thing that is true of a run.

    >>> found = Finding("more_wrong", change=9, more="more")
    >>> found.topic, found.text
    ('What it costs', 'The model gets 9 more of every 1,000 decisions wrong.')
    """

    def __init__(self, kind: str, **facts: Any) -> None:
        self.kind, self.facts = kind, facts
        self.topic, form = TEMPLATES[kind]
        said = form.format(**facts)
        opens_on_a_name = form.startswith(("{models}", "{text}"))
        self.text = said if opens_on_a_name else said[:1].upper() + said[1:]

    def __str__(self) -> str:
        return self.text


def headline(findings: Sequence[Finding]) -> list[Finding]:
    """The title, the lead and what matters most besides, in at most `MOST_WORDS` words."""
    chosen = [each for each in findings if each.topic in (TITLE, LEAD)]
    for each in (each for kind in _HEADLINE_ORDER for each in findings if each.kind == kind):
        if len(said([*chosen, each]).split()) <= MOST_WORDS:
            chosen.append(each)
    late = {"How sure this is": 1, NEXT: 3, TITLE: -1, LEAD: 0}
    return sorted((each for each in findings if each in chosen), key=lambda f: late.get(f.topic, 2))


def said(findings: Iterable[Finding]) -> str:
    return " ".join(each.text for each in findings)


def shortened(name: object) -> str:
    """
    >>> shortened("people who would rather not say what they are")
    'people who would rather not…'
    """
    words = str(name).split()
    text = " ".join(words[:_MOST_NAME_WORDS])[:_LONGEST_NAME]
    return text if text == " ".join(words) else f"{text}…"


def named(*names: object) -> str:
    """Users' names in quotes, few and short enough for one page."""
    return quote_all(map(shortened, names), limit=6)
