"""Input past these limits is refused. Each lies well above anything in the public data sets."""

MAX_FIELD_CHARACTERS = 10_000_000
MAX_ID_CHARACTERS = 500  # Neo4j's index keys stop near 8 kB
MAX_FILE_BYTES = 1 << 30  # for files that are read whole: JSON, pickles, pictures
MAX_RECORD_CHARACTERS = 1 << 27  # of one line or item in a file of posts
MAX_TREE_DEPTH = 400
MAX_COLUMNS = 5_000
MAX_IMAGE_PIXELS = 80_000_000
MAX_ARCHIVE_MEMBERS = 10_000_000
MAX_EXPANSION = 200  # times the archive's own size
EXPANSION_ALLOWANCE = 256 << 20  # small archives may always grow to this


def expansion_limit(packed_bytes: int) -> int:
    return max(EXPANSION_ALLOWANCE, MAX_EXPANSION * packed_bytes)
