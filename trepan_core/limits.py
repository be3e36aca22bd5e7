"""Input past one of these is refused before memory or time is spent on it."""

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CLASSES = 1_000
MAX_SECONDS_PER_CALL = 60
