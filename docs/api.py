"""Writes api.md from the docstrings of the public names: `python -m docs.api`."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import fairgraph_core as fg

PAGE = Path(__file__).with_suffix(".md")
_HEAD = """# Reference

Made from the docstrings by `python -m docs.api`. [Library](reference.md) is the guide."""
_FOR_OUR_OWN_USE = {"to_parts", "from_parts", "to_text", "from_text", "learn", "search_space"}


def page() -> str:
    return "\n\n".join([_HEAD, *(part for name in fg.__all__ for part in _entry(name))]) + "\n"


def _entry(name: str) -> Iterator[str]:
    thing = getattr(fg, name)
    yield f"## `{name}`"
    if inspect.isfunction(thing):
        yield f"`{name}{_arguments(thing)}`"
    yield from _sections(inspect.getdoc(thing))
    if hasattr(thing, "describe"):
        yield "**Settings**: " + ", ".join(f"`{each.name}`" for each in thing.describe()) + "."
    elif inspect.isclass(thing) and (members := list(_members(thing))):
        yield "**Members**\n\n" + "\n".join(members)


def _sections(docstring: str) -> Iterator[str]:
    prose, *rest = re.split(r"^(Args|Attributes|Returns|Examples):\n", docstring, flags=re.M)
    yield prose.strip()
    for title, indented in zip(rest[::2], rest[1::2], strict=True):
        body = textwrap.dedent(indented).strip()
        if title == "Examples":
            yield f"```pycon\n{body}\n```"
        elif title == "Returns":
            yield f"**Returns.** {body}"
        else:
            listed = re.sub(r"^(\S[^:]*):", r"- `\1`:", body.replace("\n    ", " "), flags=re.M)
            yield f"**{title}**\n\n{listed}"


def _members(kind: type) -> Iterator[str]:
    for name, member in inspect.getmembers(kind):
        is_ours = str(getattr(member, "__module__", "")).startswith("fairgraph_core")
        is_value = isinstance(member, property | cached_property)
        if (
            name[0] != "_"
            and name not in _FOR_OUR_OWN_USE
            and (is_ours or is_value)
            and member.__doc__
        ):
            call = _arguments(member) if inspect.isroutine(member) and not is_value else ""
            yield f"- `{name}{call}`: {inspect.getdoc(member).splitlines()[0].strip()}"


def _arguments(function: object) -> str:
    shown = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(shown))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
