"""How a pack's hook is found among a tool's others: by its command, also when the user has chained another to it."""

import re

_END = r"\s*(?:$|[;&|>])"


def of(command: str) -> str:
    return f"^{re.escape(command)}{_END}"


def command_in(identity: str) -> str:
    return re.sub(r"\\(.)", r"\1", identity[1:].removesuffix(_END), flags=re.S)
