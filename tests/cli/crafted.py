"""Numbers with chosen hashes under the int rule and seed 0, which is a bijection."""
import array
import random

SALT = 0xE220A8397B1DCDAF
INVERSES = [pow(factor, -1, 2**64) for factor in (0xD6E8FEB86659FD93, 0x94D049BB133111EB, 0xBF58476D1CE4E5B9)]


def number_with_hash(value):
    for inverse in INVERSES[:2]:
        value = int.from_bytes((value * inverse % 2**64).to_bytes(8, "little"), "big")
    return value * INVERSES[2] % 2**64 ^ SALT


def records(numbers):
    return array.array("Q", numbers).tobytes()


def under_prefix(count, prefix, bits):
    rng = random.Random(count)
    return records(number_with_hash(prefix << 64 - bits | rng.getrandbits(64 - bits)) for _ in range(count))


def scattered(count, seed=1):
    return random.Random(seed).randbytes(8 * count)
