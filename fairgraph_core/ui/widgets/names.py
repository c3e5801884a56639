"""The names of the controls, for messages that the library wrote for keywords and flags."""

import re

from fairgraph_core._utils.settings import Settings
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.mitigation.methods import METHODS
from fairgraph_core.model.protocol import TrainingProtocol

LABELS = {option.name: option.label for option in LoadOptions.describe()}
"""The control for each of `LoadOptions`."""

_SETTINGS = {
    setting.name: setting.label
    for settings in list[type[Settings]]([AuditSettings, TrainingProtocol, *METHODS.values()])
    for setting in settings.describe()
}
# A keyword of one word, such as "label", could as well be the name of one of the user's columns.
_COMPOUND = {name: label for name, label in (_SETTINGS | LABELS).items() if "_" in name}
_KEYWORD_AND_FLAG = re.compile(rf"\b({'|'.join(LABELS)})(?:=(.+?))? \(--[^)]*\)")
_KEYWORD = re.compile(rf"'?\b({'|'.join(_COMPOUND)})\b'?")
_BACKBONE = re.compile(r"(?<![\w'])backbone(?=s?(?![\w']))")


def in_app_words(message: object) -> str:
    """A message with each keyword and flag replaced by its control.

    >>> in_app_words("Set decimal=',' (--decimal ','), or give label (--label).")
    "Set “Decimal mark” = ',', or give “Label column”."
    >>> in_app_words("Give 'edge_source' too, and a backbone.")
    'Give “Edges from” too, and a model.'
    """
    text = _KEYWORD_AND_FLAG.sub(
        lambda found: f"“{LABELS[found[1]]}”" + (f" = {found[2]}" if found[2] else ""), str(message)
    )
    return _BACKBONE.sub("model", _KEYWORD.sub(lambda found: f"“{_COMPOUND[found[1]]}”", text))
