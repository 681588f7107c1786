"""The one exception that stands for a mistake which the user can correct."""


class InputError(ValueError):
    """Bad input or settings. The message gives the place, the cause and the remedy."""
