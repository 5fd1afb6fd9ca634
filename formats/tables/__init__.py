"""The one reader of users' tables: CSV and its relatives, JSON, xlsx and Parquet, each also
zipped or gzipped.

Every cell comes back as text without surrounding space, so `007`, `NA` and `None` stay as they
are and a blank is `""`. A frame's index holds the line, row or record on which each row starts.
"""

from .cells import check_size, place, release_memory
from .joined import under_header
from .names import column_key, describe_columns, has_columns, pick_columns
from .reader import NoHeaderError, TableFile, read_columns, read_table
from .records import flat_table, json_text

__all__ = [
    "NoHeaderError",
    "TableFile",
    "check_size",
    "column_key",
    "describe_columns",
    "flat_table",
    "has_columns",
    "json_text",
    "pick_columns",
    "place",
    "read_columns",
    "read_table",
    "release_memory",
    "under_header",
]
