"""A key is the same key from pyarrow, polars, pandas, NumPy and DuckDB."""
import random
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from python_package import RULES, PackageTest, keys_under, with_nulls, xorpack


def text(keys):
    return [None if key is None else str(key) for key in keys]


def sliced(array):
    """The same values at an offset that splits a byte of validity bits."""
    return pa.concat_arrays([array[:3], array, array[:5]])[len(array[:3]):][:len(array)]


def in_chunks(array):
    cuts = [0, 0, 1, *range(5, len(array), 7), len(array)]
    return pa.chunked_array([array[start:end] for start, end in zip(cuts, cuts[1:])], array.type)


def null_rows(array):
    """The struct's rows are null, while its child holds a key for each."""
    child = sliced(pa.array([array.drop_null()[0].as_py() if key is None else key for key in array.to_pylist()], array.type))
    return sliced(pa.StructArray.from_arrays([child], ["key"], mask=array.is_null()))


def query(array, expression="key"):
    return duckdb.connect().from_arrow(pa.table({"key": array})).select(expression)


def arrow_forms(make, dictionaries=True):
    shapes = {
        "plain": lambda array: array, "sliced": sliced, "chunks": in_chunks, "null rows": null_rows,
        "table": lambda array: pa.table({"key": in_chunks(array)}),
        "batch": lambda array: pa.record_batch({"key": sliced(array)}),
        "reader": lambda array: pa.table({"key": array}).to_reader(max_chunksize=100)}
    if dictionaries:
        shapes["dictionary"] = lambda array: sliced(array.dictionary_encode())
        shapes["null in dictionary"] = lambda array: array.dictionary_encode(null_encoding="encode")
        shapes["dictionaries"] = lambda array: pa.chunked_array([array[:9].dictionary_encode(), array[9:].dictionary_encode()])
    return {name: lambda keys, shape=shape: shape(make(keys)) for name, shape in shapes.items()}


def strings(kind):
    return lambda keys: pa.array(text(keys), pa.string()).cast(kind)


TEXT_FORMS = {
    **{f"{kind} {name}": form for kind in (pa.string(), pa.large_binary()) for name, form in arrow_forms(strings(kind)).items()},
    **{f"{kind} {shape.__name__}": lambda keys, kind=kind, shape=shape: shape(strings(kind)(keys))
       for kind in (pa.large_string(), pa.binary(), pa.string_view(), pa.binary_view()) for shape in (sliced, in_chunks)},
    "polars": lambda keys: pl.Series(text(keys), dtype=pl.String),
    "polars frame": lambda keys: pl.DataFrame({"key": text(keys)}),
    "polars categories": lambda keys: pl.Series(text(keys), dtype=pl.Categorical),
    "polars objects": lambda keys: pl.Series(keys, dtype=pl.Object),
    "pandas": lambda keys: pd.Series(text(keys), dtype="str"),
    "pandas in Python": lambda keys: pd.Series(text(keys), dtype="string[python]"),
    "pandas objects": lambda keys: pd.Series([np.nan if key is None else key for key in keys], dtype=object),
    "pandas categories": lambda keys: pd.Series(text(keys), dtype="category"),
    "pandas frame": lambda keys: pd.DataFrame({"key": text(keys)}, index=[f"row {n}" for n in range(len(keys))]),
    "pandas index": lambda keys: pd.Index(text(keys)),
    "pandas array": lambda keys: pd.array(text(keys), dtype="string"),
    "pandas list": lambda keys: pd.Series(text(keys), dtype="string").tolist(),
    "NumPy objects": lambda keys: np.array(keys, dtype=object),
    "DuckDB": lambda keys: query(strings(pa.string())(keys)),
}


class Forms(PackageTest):
    def compare(self, rule, kind, forms):
        self.assert_like_the_command(rule, with_nulls(keys_under(kind, 2200, 1)), keys_under(kind, 500, 2), forms)

    def test_text_under_every_rule(self):
        for rule in RULES:
            self.compare(rule, rule, TEXT_FORMS)

    def test_every_integer(self):
        rng = random.Random(1)
        for name in ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"):
            low, high = int(np.iinfo(name).min), int(np.iinfo(name).max)
            members, strangers = ([rng.randint(low, high) for _ in range(count)] for count in (60, 1500))
            arrow = lambda keys: pa.array(keys, name)
            nullable = {
                **arrow_forms(arrow), "polars": lambda keys: pl.Series(arrow(keys)), "DuckDB": lambda keys: query(arrow(keys)),
                "pandas": lambda keys: pd.Series(keys, dtype=name.replace("u", "U").replace("i", "I")),
                "HUGEINT": lambda keys: query(arrow(keys), "key::HUGEINT"),
                "masked": lambda keys: np.ma.array([key or 0 for key in keys], name, mask=[key is None for key in keys])}
            dense = {"NumPy": lambda keys: np.array(keys, name), "scalars": lambda keys: list(np.array(keys, name)),
                     "strided": lambda keys: np.repeat(np.array(keys, name), 2)[::2], "pyarrow": arrow,
                     "swapped": lambda keys: np.array(keys, np.dtype(name).newbyteorder()),
                     "pandas": lambda keys: pd.Series(keys, dtype=name)}
            for rule in ("int", "text"):
                self.assert_like_the_command(rule, with_nulls(members) + [low, high], strangers, nullable)
                self.assert_like_the_command(rule, members + [low, high], strangers, dense)

    def test_whole_floats_and_decimals(self):
        rng = random.Random(2)
        for kind, limit, rules in ((pa.float64(), 2**53, "int text"), (pa.float32(), 2**24, "int text"),
                                   (pa.decimal32(9), 10**9, "int"), (pa.decimal64(18), 10**18, "int"),
                                   (pa.decimal128(38), 10**38, "text")):
            members, strangers = ([rng.randrange(1 - limit, limit) for _ in range(1500)] for _ in range(2))
            convert = float if pa.types.is_floating(kind) else Decimal
            arrow = lambda keys: pa.array([None if key is None else convert(key) for key in keys], kind)
            forms = {**arrow_forms(arrow, dictionaries=False), "pandas": lambda keys: arrow(keys).to_pandas()}
            for rule in rules.split():
                self.assert_like_the_command(rule, with_nulls(members) + [limit - 1, 1 - limit], strangers, forms)

    def test_uuids_and_digests(self):
        def binary(convert, width):
            return lambda keys: pa.array([None if key is None else convert(key) for key in keys], pa.binary(width))

        raw = binary(lambda key: key.bytes, 16)
        typed = {"pyarrow": lambda keys: sliced(raw(keys).cast(pa.uuid())),
                 "DuckDB": lambda keys: query(strings(pa.string())(keys), "key::UUID")}
        self.compare("uuid", "uuid", {**typed, **arrow_forms(raw)})
        self.compare("text", "uuid", typed)
        for rule in ("hex", "serial"):
            self.compare(rule, "hex", arrow_forms(binary(bytes.fromhex, 20)))
        members, strangers = ([key for key in keys_under("ip", 3000, seed) if key.version == 6] for seed in (1, 2))
        self.assert_like_the_command("ip", members, strangers, {"packed": binary(lambda key: key.packed, 16)})

    def test_threads_and_windows(self):
        members = with_nulls([f"{number:064x}" for number in range(300_000)])
        forms = {"one array": strings(pa.string()), "polars": TEXT_FORMS["polars"], "DuckDB": TEXT_FORMS["DuckDB"],
                 "reader": lambda keys: pa.table({"key": keys}).to_reader(max_chunksize=5000)}
        self.assert_like_the_command("hex", [None] * 40_000 + members, [f"f{n:063x}" for n in range(999)], forms)


class Frames(PackageTest):
    def test_answers_index_the_callers_frame(self):
        found = self.opened(["a", "c"], bits=32)
        data = {"key": ["a", "b", None, "c"] * 5, "row": list(range(20))}
        for rows in (20, 0):
            wanted = [row for row in range(rows) if row % 4 in (0, 3)]
            frame = pd.DataFrame(data, index=[9, 9, 2, 1] * 5)[:rows]
            self.assertEqual(frame[found.contains(frame["key"])]["row"].tolist(), wanted)
            self.assertEqual(len(frame[~found.contains(frame["key"]) & (frame["row"] >= 0)]), rows // 2)
            frame = pl.DataFrame(data)[:rows]
            self.assertEqual(frame.filter(found.contains(frame["key"]))["row"].to_list(), wanted)
            lazy = frame.lazy().filter(pl.col("key").map_batches(found.contains, pl.Boolean))
            self.assertEqual(lazy.collect()["row"].to_list(), wanted)
            table = pa.table(data)[:rows]
            self.assertEqual(table.filter(found.contains(table["key"]))["row"].to_pylist(), wanted)
            self.assertEqual(np.arange(rows)[found.contains(np.array(data["key"][:rows], object))].tolist(), wanted)

    def test_a_duckdb_function(self):
        found, database = self.opened([3, 5], rule="int", bits=32), duckdb.connect()
        database.create_function("listed", lambda ids: found.contains(ids), ["BIGINT"], "BOOLEAN", type="arrow")
        self.assertEqual(database.sql("SELECT i FROM range(9) t(i) WHERE listed(i)").fetchall(), [(3,), (5,)])

    def test_pandas_without_pyarrow(self):
        self.python("-c", """if True:
            import sys
            sys.modules["pyarrow"] = None
            import pandas as pd, xorpack
            for keys in (pd.Series(["7", None]), pd.Series([7, None]), pd.Series([7, None], dtype="Int64")):
                assert xorpack.build(keys, "set.xpkz").empty == 1
                assert xorpack.open("set.xpkz").contains(keys).tolist() == [True, False]
            xorpack.build(pd.Series([2**62 + 1, None], dtype="Int64").astype("category"), "set.xpkz", bits=32)
            assert 2**62 + 1 in xorpack.open("set.xpkz")""")

    def test_refusals(self):
        two = {"a": [1], "b": [2]}
        for keys, kind, says in (
                *((table, TypeError, "2 columns") for table in (pa.table(two), pl.DataFrame(two), pd.DataFrame(two),
                                                                duckdb.sql("SELECT 1, 2"))),
                *((keys, TypeError, "holds no keys") for keys in (
                    pa.array([True]), pa.array([[1]]), pa.array([1], pa.timestamp("s")), pa.array([Decimal("1.5")]))),
                (pa.array([b"abcd"], pa.binary(4)), TypeError, 'digests rule="hex"'),
                (np.array([True]), TypeError, "not a key"), (np.zeros((2, 2), int), TypeError, "dimensions"),
                (np.array(["2020-01-01"], "datetime64[D]"), TypeError, "not a key"),
                (pd.Series([2**62 + 1, None]), ValueError, "index 0: the float"),
                (pa.chunked_array([[1.0, None], [2.5]]), ValueError, "index 2: the float 2.5"),
                (pa.DictionaryArray.from_arrays([0, 5], ["a"], safe=False), ValueError, "index 1: .* outside")):
            with self.subTest(type=type(keys), says=says):
                self.assertRaisesRegex(kind, says, self.built, keys)

    def test_a_column_of_nulls(self):
        self.assertEqual(xorpack.build(pa.nulls(5), self.dir / "set.xpkz", rule="hex").empty, 5)
        self.assertEqual(self.opened([0], rule="int").contains(pa.nulls(2)).to_pylist(), [False, False])

    def test_a_stream_that_fails_writes_nothing(self):
        def batches():
            yield pa.record_batch({"key": ["a"]})
            raise RuntimeError("the connection was lost")

        reader = pa.RecordBatchReader.from_batches(pa.schema({"key": pa.string()}), batches())
        self.assertRaisesRegex(OSError, "the connection was lost", self.built, reader)
        self.assertEqual(self.listing(), [])

    def test_arrays_are_released_however_a_call_ends(self):
        found = self.opened([1], rule="int")
        before = pa.total_allocated_bytes()
        for make in (pa.array, lambda keys: pa.chunked_array([keys, keys]), lambda keys: pa.table({"key": keys})):
            self.assertEqual(found.contains(make(["1"]))[0].as_py(), True)
            self.built(make(["1"]))
            for keys in (["x"], [1.5], [True]):
                self.assertRaises((TypeError, ValueError), found.contains, make(keys))
                self.assertRaises((TypeError, ValueError), self.built, make(keys), rule="int")
            self.assertRaises(ZeroDivisionError, found.contains, make(["1"]), progress=lambda _: 1 / 0)
        self.assertEqual(pa.total_allocated_bytes(), before)
