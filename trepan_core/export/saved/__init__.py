"""Trees and explanations as JSON that opens in every later version."""
