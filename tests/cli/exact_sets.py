"""Checks that a build holds just the keys that were meant, without reading them from any file."""
from harness import CommandTest

WHITE_SPACE = " \t\n\r\v\f\xa0\ufeff"


class SetTest(CommandTest):
    def try_build(self, *arguments, **options):
        (self.dir / "set.xpkz").unlink(missing_ok=True)
        return self.xorpack("build", *arguments, "-o", "set.xpkz", "--bits", 32, code=None, **options)

    def count_maybes(self, keys):
        result = self.xorpack("query", "set.xpkz", "-c", *(word for key in keys for word in ("-k", key)), code=None)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        return int(result.stdout)

    def assert_set(self, cells):
        keys = {cell.strip(WHITE_SPACE) for cell in cells if cell} - {""}
        self.assertEqual((self.inspect("set.xpkz")["keys"], self.count_maybes(keys) if keys else 0), (len(keys), len(keys)))

    def assert_built(self, *arguments, **options):
        result = self.try_build(*arguments, **options)
        self.assertEqual(result.returncode, 0, f"{arguments}: {result.stderr}")
        return result

    def assert_refused(self, result):
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertNotIn("set.xpkz", self.listing())
