from ..core.document import Document, dump, parse

__all__ = ["Document", "dump", "parse"]
