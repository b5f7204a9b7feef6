"""The error that uwgen raises for anything that its user can put right."""


class UwgenError(ValueError):
    """Bad input. The message names the file or value, the cause and the remedy."""
