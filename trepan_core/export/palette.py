"""One colour a class, the same in every tree and chart, on light and on dark."""

from itertools import cycle, islice

# Okabe and Ito's colours, then five of Paul Tol's: both sets were made for colour-blind readers.
_CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#882255", "#999933", "#bbbbbb", "#aa4499", "#117733"),
)

INK, FAINT_INK, LINE, PAPER = "#1f2430", "#5c6370", "#b4bac4", "#ffffff"


def class_colours(n_classes: int) -> list[str]:
    """In the order of `Tree.classes`. They repeat after twelve, so always show a class's name as well."""
    return list(islice(cycle(_CLASS_COLOURS), n_classes))
