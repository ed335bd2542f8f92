import subprocess

from crafted import records
from harness import XORPACK, CommandTest, keys


class Querying(CommandTest):
    def test_lines_come_out_as_they_went_in(self):
        lines = keys(200000)
        self.build(lines[::3], "--bits", 32)
        self.write("a.txt", lines[:150000])
        self.write("b.txt", lines[150000:])
        self.assertEqual(self.xorpack("query", "set.xpkz", "a.txt", "b.txt", "--threads", 5).stdout.decode().split(), lines[::3])
        inverted = self.xorpack("query", "set.xpkz", "-v", "--threads", 3, stdin=self.read("a.txt")).stdout.decode().split()
        self.assertEqual(inverted, [line for number, line in enumerate(lines[:150000]) if number % 3])

    def test_whole_records_are_printed(self):
        self.build(['b"', "7"], "--bits", 32)
        self.write("t.csv", 'id,key\r\n1,a\r\n"two\nlines","b"""\r\n')
        self.assertEqual(self.xorpack("query", "set.xpkz", "t.csv", "--column", "key").stdout, b'"two\nlines","b"""\r\n')
        self.assertEqual(self.xorpack("query", "set.xpkz", "--format", "u64le", stdin=records([6, 7])).stdout, b"7\n")

    def test_exit_codes_are_like_grep(self):
        self.build(["1", "2"], "--keys", "int", "--bits", 32)
        self.assertEqual(self.xorpack("query", "set.xpkz", "-k", "3", "-k", "002").stdout, b"002\n")
        self.assertEqual(self.xorpack("query", "set.xpkz", "-k", "3", "-c", code=1).stdout, b"0\n")
        self.refused("query", "set.xpkz", "-k", "x", says="'x' is not a whole number")
        result = self.xorpack("query", "set.xpkz", stdin=b"1\nx\n2\n", code=2)
        self.assertEqual(result.stdout, b"1\n")
        self.assertIn("stdin:2", result.stderr)

    def test_a_pipe_is_answered_line_by_line(self):
        self.build(["a", "b"])
        with subprocess.Popen([XORPACK, "query", "set.xpkz"], cwd=self.dir, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as query:
            for line in (b"a\n", b"b\n"):
                query.stdin.write(line)
                self.assertEqual(query.stdout.readline(), line)

    def test_one_key_reads_one_frame(self):
        lines = keys(600000)
        damaged = bytearray(self.read(self.build(lines)))
        damaged[100] ^= 1
        self.write("set.xpkz", bytes(damaged))
        self.assertEqual({self.xorpack("query", "set.xpkz", "-k", key, code=None).returncode for key in lines[:24]}, {0, 2})
        self.refused("verify", "set.xpkz", says="frame 0")
        self.refused("unpack", "set.xpkz", "-o", "set.xpk", says="damaged")

    def test_verify_names_a_missing_key(self):
        self.build(["a"], "--bits", 32)
        self.xorpack("verify", "set.xpkz", "keys.txt")
        self.refused("verify", "set.xpkz", "-", "--format", "lines", stdin=b"a\nb\x1b\n", says=r"1 of 2 keys are missing, such as 'b\x1b'", code=1)

    def test_an_image_is_its_bundle(self):
        self.build(keys(300000), "--bits", 11)
        self.xorpack("unpack", "set.xpkz", "-o", "set.xpk")
        self.assertEqual(self.inspect("set.xpk")["content_id"], self.inspect("set.xpkz")["content_id"])
        self.assertEqual((self.dir / "set.xpk").stat().st_mode & 0o222, 0)
        self.xorpack("verify", "set.xpk", "keys.txt")
        subprocess.run(["zstd", "-qd", "set.xpkz", "-o", "raw"], cwd=self.dir, check=True)
        self.refused("query", "raw", "-k", "a", says="xorpack unpack")
