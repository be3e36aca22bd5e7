"""The colours of a picture, apart from the target's own."""

INK, FAINT_INK, LINE, PAPER = "#1f2430", "#5c6370", "#b4bac4", "#ffffff"
