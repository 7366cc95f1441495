"""Reads the little that we need of a SCIP index, which is a protobuf message. The field numbers are scip.proto's."""

from collections import defaultdict
from typing import NamedTuple

FUNCTION_KINDS = {17, 26, 70, 80}
TYPE_KINDS = {11, 49, 53, 55, 59}
MODULE_KIND = 29

_INDEX_DOCUMENTS = 2
_DOCUMENT_PATH, _DOCUMENT_OCCURRENCES, _DOCUMENT_SYMBOLS = 1, 2, 3
_OCCURRENCE_RANGE, _OCCURRENCE_SYMBOL, _OCCURRENCE_ROLES = 1, 2, 3
_SYMBOL_ID, _SYMBOL_KIND, _SYMBOL_NAME = 1, 5, 6
_DEFINITION_ROLE = 1
_LENGTH_PREFIXED = 2


class Occurrence(NamedTuple):
    symbol: bytes
    is_definition: bool


class Symbol(NamedTuple):
    kind: int = 0
    name: str = ""


def read_index(data):
    """Each file's occurrences by line from 0 and byte column, and what is known of each symbol."""
    files, symbols = {}, {}
    for document in map(_message, _message(data)[_INDEX_DOCUMENTS]):
        by_place = files[document[_DOCUMENT_PATH][0].decode()] = defaultdict(list)
        for occurrence in map(_message, document[_DOCUMENT_OCCURRENCES]):
            packed_range = occurrence[_OCCURRENCE_RANGE][0]
            line, offset = _varint(packed_range, 0)
            column, _ = _varint(packed_range, offset)
            is_definition = bool(sum(occurrence[_OCCURRENCE_ROLES]) & _DEFINITION_ROLE)
            by_place[line, column].append(Occurrence(occurrence[_OCCURRENCE_SYMBOL][0], is_definition))
        for symbol in map(_message, document[_DOCUMENT_SYMBOLS]):
            symbols[symbol[_SYMBOL_ID][0]] = Symbol(sum(symbol[_SYMBOL_KIND]), b"".join(symbol[_SYMBOL_NAME]).decode())
    return files, symbols


def _message(data):
    """The values of each field by its number. SCIP has only varints and length-prefixed fields."""
    fields, offset = defaultdict(list), 0
    while offset < len(data):
        key, offset = _varint(data, offset)
        value, offset = _varint(data, offset)
        if key & 7 == _LENGTH_PREFIXED:
            value, offset = data[offset : offset + value], offset + value
        fields[key >> 3].append(value)
    return fields


def _varint(data, offset):
    """The number at an offset, and the offset after it."""
    value = shift = 0
    while True:
        byte = data[offset]
        value |= (byte & 127) << shift
        shift, offset = shift + 7, offset + 1
        if byte < 128:
            return value, offset
