"""The largest input that is read."""

from nmareport.errors import InputError

FILE_BYTES = 20 * 2**20
UNPACKED_BYTES = 200 * 2**20
STUDIES = 5_000
TREATMENTS = 150
ARMS_IN_A_STUDY = 30
ROWS_IN_A_STUDY = ARMS_IN_A_STUDY * (ARMS_IN_A_STUDY - 1) // 2  # with one row per comparison
ROWS = 2**20  # a full Excel sheet
COLUMNS = 1_000
NAME_LENGTH = 300
COUNT = 50_000_000  # so that a study's merged arms still fit the sampler's 32-bit integers
SMALLEST_NUMBER, LARGEST_NUMBER = 1e-30, 1e30  # so that their squares and reciprocals stay finite


def refuse_above(limit: int, found: int, things: str) -> None:
    if found > limit:
        raise InputError(f"The data have more than {limit:,} {things}, which is the most that nmareport reads.")
