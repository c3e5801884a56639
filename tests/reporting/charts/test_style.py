import numpy as np
import pytest
from plotly.colors import hex_to_rgb

from fairgraph_core.reporting.charts import style


def luminance(colour):
    """Relative luminance, as WCAG defines it."""
    channels = np.array(hex_to_rgb(colour)) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("background", ["#ffffff", "#12171c"])
def test_every_colour_stands_out_on_light_and_dark(background):
    for colour in (*style.GROUP_COLOURS, style.BEFORE, style.AFTER, style.BIASED):
        darker, lighter = sorted([luminance(colour), luminance(background)])
        assert (lighter + 0.05) / (darker + 0.05) > 2, colour


def test_tiny_distances_keep_two_digits():
    assert style.figures([0.00632, np.nan], style.bias_form([0.00632, np.nan])) == ["0.0063", ""]
    assert style.bias_form([0.0]) == style.bias_form([12.0]) == ".2f"
