import pytest

import fairgraph_core as fg


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"limit": 3}, "write 0.03 for 3%"),
        ({"measure": "ratio", "limit": 0.03}, "is a minimum"),
        ({"measure": "parity"}, "one of 'sp'"),
        ({"share": 0.3, "threshold": 0.4}, "not both"),
    ],
)
def test_a_policy_that_cannot_be_meant_is_refused(settings, message):
    with pytest.raises(fg.FairGraphError, match=message):
        fg.Policy(**settings)
