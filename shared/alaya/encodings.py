"""Files as people save them."""

import codecs


def encoding_of(start: bytes) -> str:
    """The codec for a text file that begins with these bytes. It drops any byte order mark."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Without a mark, UTF-16 shows as a zero in every other byte of the leading ASCII.
    if start[1:4:2] == b"\0\0":
        return "utf-16-le"
    if start[0:4:2] == b"\0\0":
        return "utf-16-be"
    return "utf-8-sig"
