"""Independent aligners: edlib and parasail through ctypes, and a textbook banded matrix."""

import ctypes
import functools
from ctypes import c_char_p, c_int, c_void_p

from .bam import BASES

EDLIB_GLOBAL_MODE, EDLIB_INFIX_MODE = 0, 2
FAR_BELOW = -(10**9)


class EdlibConfig(ctypes.Structure):
    _fields_ = (
        ("k", c_int),
        ("mode", c_int),
        ("task", c_int),
        ("equalities", c_void_p),
        ("n_equalities", c_int),
    )


class EdlibResult(ctypes.Structure):
    _fields_ = (
        ("status", c_int),
        ("distance", c_int),
        ("ends", c_void_p),
        ("starts", c_void_p),
        ("n_locations", c_int),
        ("alignment", c_void_p),
        ("alignment_length", c_int),
        ("alphabet_length", c_int),
    )


@functools.cache
def edlib():
    library = ctypes.CDLL("libedlib.so.1")
    library.edlibAlign.argtypes = (c_char_p, c_int, c_char_p, c_int, EdlibConfig)
    library.edlibAlign.restype = EdlibResult
    library.edlibFreeAlignResult.argtypes = (EdlibResult,)
    return library


def infix_distance(query, target):
    """The fewest edits from the query to any stretch of the target."""
    return edit_distance(query, target, EDLIB_INFIX_MODE)


def edit_distance(query, target, mode=EDLIB_GLOBAL_MODE):
    """N matches nothing."""
    config = EdlibConfig(k=-1, mode=mode)
    query = query.replace("N", "?")
    result = edlib().edlibAlign(query.encode(), len(query), target.encode(), len(target), config)
    assert result.status == 0
    edlib().edlibFreeAlignResult(result)
    return result.distance


@functools.cache
def parasail():
    # Distributions number the same interface differently.
    try:
        library = ctypes.CDLL("libparasail.so.8")
    except OSError:
        library = ctypes.CDLL("libparasail.so")
    library.parasail_matrix_create.restype = library.parasail_sw.restype = c_void_p
    library.parasail_matrix_set_value.argtypes = (c_void_p, c_int, c_int, c_int)
    library.parasail_sw.argtypes = (c_char_p, c_int, c_char_p, c_int, c_int, c_int, c_void_p)
    library.parasail_result_get_score.argtypes = library.parasail_result_free.argtypes = (c_void_p,)
    return library


def substitution(scoring, a, b):
    if a not in "ACGT" or b not in "ACGT":
        return -1
    return scoring[0] if a == b else -scoring[1]


@functools.cache
def parasail_matrix(scoring):
    matrix = parasail().parasail_matrix_create(BASES.encode(), 1, -1)
    for row, a in enumerate(BASES):
        for column, b in enumerate(BASES):
            parasail().parasail_matrix_set_value(matrix, row, column, substitution(scoring, a, b))
    return matrix


def local_score(query, target, scoring):
    """`scoring` is (match, mismatch, open, extend)."""
    if not target:
        return 0
    sequences = (query.encode(), len(query), target.encode(), len(target))
    # parasail's cost of opening includes the gap's first base.
    gaps = (scoring[2] + scoring[3], scoring[3])
    result = parasail().parasail_sw(*sequences, *gaps, parasail_matrix(scoring))
    score = parasail().parasail_result_get_score(result)
    parasail().parasail_result_free(result)
    return score


def banded_score(query, target, scoring, band_rows):
    """Gotoh's local score, in which query base i may use only the columns in band_rows[i]."""
    _, _, gap_open, extend = scoring
    table = {a: {b: substitution(scoring, a, b) for b in BASES} for a in BASES}
    outside = (FAR_BELOW, FAR_BELOW)
    best, above = 0, {}
    for base, columns in zip(query, band_rows, strict=True):
        row, scores, left, across = {}, table[base], FAR_BELOW, FAR_BELOW
        for j in range(max(columns.start, 0), min(columns.stop, len(target))):
            up, down = above.get(j, outside)
            down = max(down, up - gap_open) - extend
            across = max(across, left - gap_open) - extend
            left = max(0, max(above.get(j - 1, outside)[0], 0) + scores[target[j]], down, across)
            row[j] = (left, down)
            best = max(best, left)
        above = row
    return best
