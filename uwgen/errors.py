"""The error that uwgen raises for anything that its user can put right."""


class UwgenError(ValueError):
    """Bad input. The message names the file or value, the cause and the remedy."""


def needs_extra(what: object, extra: str) -> UwgenError:
    return UwgenError(
        f"{what} needs uwgen's extra '{extra}'. In the clone, run: pip install -e '.[{extra}]'"
    )
