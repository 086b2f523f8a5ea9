"""What a pack on offer costs and does. It imports no scanner, so that a search starts fast."""

from __future__ import annotations

from msgspec import Struct

from skills_manager.security.findings import Finding


class MainFiles(Struct):
    """Enough of a pack to work out what it would cost."""

    id: str
    hash: str
    """Of the whole pack."""
    files: dict[str, bytes]


class Facts(Struct):
    tokens: int = 0
    """In each conversation. It depends on the user's tools, so it is worked out from `packs` when it is shown."""
    tokens_in_use: int = 0
    scripts: list[str] = []
    network: list[Finding] = []
    """The lines that make network requests."""
    uses_network: bool = False
    """Whether it has such a line, or says so."""
    findings: list[Finding] = []
    """Of the security scan, the worst first."""
    licence: str = ""
    status: str = ""
    """`deprecated`, `internal` or ''."""
    packs: list[MainFiles] = []
    """The pack; or each part of a plugin."""
