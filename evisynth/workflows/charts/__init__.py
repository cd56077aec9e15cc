"""Figures drawn from the store, one module an area.

Each module has `FIGURES`, from a figure's name to a function of the store and a `FigureRequest`. The first line of the
function's docstring describes the figure. It raises `NothingToShow` where the store holds nothing for it.
"""
