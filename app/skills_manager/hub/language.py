"""Translation, for the faces."""

from skills_manager.base.language import chosen, later, tr, tr_count, use

__all__ = ["chosen", "later", "tr", "tr_count", "use"]
