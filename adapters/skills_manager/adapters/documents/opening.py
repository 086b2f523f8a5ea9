"""Choosing the document for a shared file."""

import re

from skills_manager.adapters.documents.addresses import Block, Element, Entry
from skills_manager.adapters.documents.marked_text import MarkedText
from skills_manager.adapters.documents.protocol import Document


def settings_document(text: str, path: str) -> Document:
    """Imported late, since most syncs touch no settings file."""
    from skills_manager.adapters.documents.json_settings import JsonDocument
    from skills_manager.adapters.documents.toml_settings import TomlDocument

    return (TomlDocument if path.lower().endswith(".toml") else JsonDocument)(text, path)


def document_for(address: Entry, text: str, path: str) -> Document:
    return MarkedText(text) if isinstance(address, Block) else settings_document(text, path)


def may_hold(text: str, address: Entry) -> bool:
    """Without parsing: whether the text could have this entry."""
    if isinstance(address, Element):
        return bool(re.search(address.identity, text))
    return (address.id if isinstance(address, Block) else address.pointer[-1]) in text
