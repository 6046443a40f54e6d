"""Values to JSON. Short of memory, msgspec raises MemoryError where others crash."""

import msgspec.json

# It hands a subclass of `str` to the hook.
encode = msgspec.json.Encoder(enc_hook=str).encode
encode_sorted = msgspec.json.Encoder(enc_hook=str, order="sorted").encode


def encode_indented(value: object) -> bytes:
    return msgspec.json.format(encode(value), indent=2)
