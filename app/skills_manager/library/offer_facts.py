"""What a pack on offer costs and does. It imports no scanner, so that a search starts fast."""

from __future__ import annotations

from msgspec import Struct

from skills_manager.security.findings import Finding


class Facts(Struct):
    tokens: int = 0
    """In each conversation, to list it."""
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
