"""Problems with the user's input. Each message names the thing, the cause and the way out."""


class TrepanError(ValueError):
    """A problem that the user can put right."""


class TableError(TrepanError):
    """A table cannot be read or used."""


class ModelError(TrepanError):
    """A model cannot be loaded, does not fit the table, or fails to answer."""


class SettingsError(TrepanError):
    """A setting is out of range."""


class SavedFileError(TrepanError):
    """A saved tree is damaged, or comes from a newer version."""
