"""The one look of all figures: white, sparse, and in Okabe and Ito's colours, which colour-blind readers tell apart."""

from typing import Any

import altair as alt

Chart = alt.Chart | alt.LayerChart | alt.HConcatChart | alt.VConcatChart | alt.ConcatChart | alt.FacetChart

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
YELLOW = "#F0E442"
INK = "#222222"
GREY = "#777777"
SHADE = "#E8E8E8"  # bands and other context
PALETTE = [BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, INK, YELLOW]

FONT = "Arial, Helvetica, Liberation Sans, sans-serif"
WIDTH = 480

_LABELS = {"labelColor": INK, "labelFontSize": 11, "titleColor": INK, "titleFontSize": 12, "titleFontWeight": "normal"}
CONFIG: dict[str, Any] = {
    "background": "white",
    "font": FONT,
    "padding": 12,
    "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": 300},
    "range": {"category": PALETTE},
    "mark": {"color": BLUE},
    "text": {"color": INK, "fontSize": 11},
    "axis": {**_LABELS, "domainColor": GREY, "tickColor": GREY, "gridColor": "#F0F0F0", "labelLimit": 320},
    "legend": {**_LABELS, "orient": "bottom", "labelLimit": 320, "titleLimit": 320},
    "header": _LABELS,
    "title": {"anchor": "start", "color": INK, "fontSize": 14, "subtitleColor": "#555555", "subtitleFontSize": 11},
}
