"""SVG, PNG, PDF and DOT, and the cards that they share with the screen."""
