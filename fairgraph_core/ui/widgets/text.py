"""The one place where users' text is made safe for anything that renders Markdown."""

import re
import string

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Links, emoji codes and arrows are found after escapes are resolved, so these need a gap.
_FOUND_LATER = re.compile(r"(?i):(?=\S)|@|www(?=\.)|[<>~-](?=[-=>])")
_INVISIBLE_GAP = "\N{WORD JOINER}"


def plain(text: object) -> str:
    r"""Markdown that shows `text` as it is, on one line: no image, link, formula or HTML.

    Labels, captions, messages, tabs and radio options all render Markdown, and fetch its images.

    >>> print(plain("![x](pixel.png)"))
    \!\[x\]\(pixel\.png\)
    """
    line = " ".join(str(text).split())
    gapped = _FOUND_LATER.sub(lambda found: found[0] + _INVISIBLE_GAP, line)
    return _PUNCTUATION.sub(lambda found: "\\" + found[0], gapped)
