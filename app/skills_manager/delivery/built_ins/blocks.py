"""A marked block that belongs to no pack."""

from skills_manager.adapters.documents.addresses import Block
from skills_manager.adapters.headers import Draft
from skills_manager.sync.owners import BuiltIn
from skills_manager.sync.plan import Wanted


def built_in_block(owner: BuiltIn, path: str, draft: Draft, tools: tuple[str, ...] = ()) -> Wanted:
    """The `Wanted` for a built-in owner's block. The block's id is the one in the draft's header."""
    return Wanted(Block(path, draft.pack), owner, tools, draft.hash, lambda: draft, version="1", source=draft.hash)
