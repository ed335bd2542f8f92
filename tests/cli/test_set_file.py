"""--set, snapshots, and lists that are read in their own way."""
from harness import CommandTest, keys

SET = """\
; blocked hosts
[set]                       ; the filter
keys = domain
bits = 32

[members ads]
path = feeds/ads.hosts      ; relative to this file

[members phish]
command = cat feeds/phish.csv ; echo '9;late.example'
format = csv
delimiter = ;
column = host

[exclude popular]
path = top.csv
column = 2
"""
MEMBERS = ["a.example", "b.example", "x.wild.example", "p.example", "late.example"]
OTHERS = ["ok.wild.example", "c.example", "host"]


class SetFile(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("lists/set.ini", SET)
        self.write("lists/feeds/ads.hosts", ["0.0.0.0 a.example b.example", "0.0.0.0 c.example", "*.wild.example"])
        self.write("lists/feeds/phish.csv", ["id;host", "1;p.example"])
        self.write("lists/top.csv", ["1,ok.wild.example", "2,c.example"])

    def assert_right(self, name, members=MEMBERS, others=OTHERS):
        self.assertEqual((self.matches(name, members), self.matches(name, others)), (len(members), 0))

    def test_each_source_is_read_its_own_way_and_counted(self):
        for text in (SET, "\ufeff" + SET.replace("\n", "\r\n"), SET.replace("\np", "\n    P").replace("[members", "[Members ")):
            self.write("lists/set.ini", text)
            report = self.report("build", "--set", "lists/set.ini", "-o", "set.xpkz")
            self.assertEqual([(source["list"], source["name"], source["keys"]) for source in report["sources"]],
                             [("members", "ads", 4), ("members", "phish", 2), ("exclude", "popular", 2)])
            self.assert_right("set.xpkz")
        self.assertIn("phish: 2 keys", self.xorpack("build", "--set", "lists/set.ini", "-o", "set.xpkz").stderr)

    def test_it_serves_verify_patch_and_plan(self):
        self.xorpack("build", "--set", "lists/set.ini", "-o", "set.xpkz", "--save-hashes", "saved")
        self.xorpack("verify", "set.xpkz", "--set", "lists/set.ini")
        self.write("lists/feeds/phish.csv", ["id;host", "1;q.example"])
        self.refused("verify", "set.xpkz", "--set", "lists/set.ini", says="q.example", code=1)
        self.xorpack("patch", "set.xpkz", "--old", "saved", "--set", "lists/set.ini", "--new", self.write("urgent", ["u.example"]), "-o", "patch")
        self.xorpack("unpack", "set.xpkz", "patch", "-o", "image")
        self.assert_right("image", ["a.example", "q.example", "u.example"], OTHERS + ["p.example"])

        self.refused("plan", "--set", "lists/set.ini", "--work", "work", "--tasks", 2, says="[members phish] is a command")
        self.write("lists/set.ini", SET.replace("command = cat feeds/phish.csv ; echo '9;late.example'", "path = feeds/phish.csv"))
        self.xorpack("plan", "--set", "lists/set.ini", "--work", "work", "--tasks", 2)
        for step in ("partition", "shard"):
            for task in (0, 1):
                self.xorpack(step, "--work", "work", "--task", task)
        self.xorpack("merge", "--work", "work", "-o", "merged")
        self.xorpack("build", "--set", "lists/set.ini", "-o", "built")
        self.assertEqual(self.read("merged"), self.read("built"))

    def test_a_long_command_is_run_whole(self):
        self.write("set.ini", ["[members all]", "command = printf '%s\\n' " + " ".join(keys(300))])
        self.xorpack("build", "--set", "set.ini", "-o", "set.xpkz")
        self.assertEqual(self.matches("set.xpkz", keys(300)), 300)

    def test_mistakes_name_their_line(self):
        self.write("k", ["a"])
        for text, says in (
                ("[members a]\npath = k\ncolum = 2", "set.ini:3: 'colum' is no setting"),
                ("[set]\ncolumn = 2\n[members a]\npath = k", "set.ini:2: 'column' is no setting of [set]"),
                ("[set]\nbits = 99\n[members a]\npath = k", "set.ini:2: bits takes"),
                ("[members a]\npath = k\nformat = xml", "set.ini:3: format"),
                ("[members a]\npath = k\n\n[exclud b]\npath = k", "set.ini:4: [exclud b] is no section"),
                ("[members a]\npath = k\n[exclude b]", "set.ini:3: [exclude b] needs either"),
                ("[members a]\npath = k\ncommand = true", "set.ini:1: [members a] needs either"),
                ("[members a]\npath = k\n[members a]\npath = k", "set.ini:3: [members a] stands twice"),
                ("[members a]\npath = k\ncolumn = 1\ncolumn = 2", "set.ini:4: 'column' is given twice"),
                ("[members a]\npath = k\nother.txt", "set.ini:3: 'other.txt' is neither"),
                ("[members a]\npath =", "set.ini:2: 'path' has no value"),
                ("path = k", "set.ini:1: 'path' stands before"),
                ("[set]\nkeys = int", "no [members NAME]")):
            self.refused("build", "--set", self.write("set.ini", text), "-o", "x", says=says)

    def test_a_refusal_names_settings_as_they_were_given(self):
        self.write("table.csv", ["id,host", "1,a.example"])
        self.refused("build", "--set", self.write("set.ini", ["[members a]", "path = table.csv"]), "-o", "x", says="column = ")
        self.refused("build", self.write("k", ["a"]), "--exclude", "table.csv", "-o", "x", says="--list-column")

    def test_flags_and_the_file_never_disagree_in_silence(self):
        self.refused("build", "--set", "lists/set.ini", "--bits", 8, "-o", "x", says="both here and on the command line")
        self.refused("build", "--set", "lists/set.ini", "--column", 2, "-o", "x", says="describes no INPUT")
        self.refused("build", "lists/top.csv", "--column", 1, "--column", 2, "-o", "x", says="--set")
        self.refused("build", "--set", "lists/set.ini", "-o", "lists/set.ini", "--force", says="also an input")
        self.refused("verify", self.build(["a"]), "--set", "lists/set.ini", says="has text keys")

    def test_an_empty_or_failed_source_stops_the_build(self):
        self.write("lists/feeds/ads.hosts", ["# nothing today"])
        self.refused("build", "--set", "lists/set.ini", "-o", "x", says="[members ads] has no keys")
        self.write("lists/set.ini", SET.replace("[members ads]", "[members ads]\nallow-empty = yes"))
        self.xorpack("build", "--set", "lists/set.ini", "-o", "set.xpkz")
        self.write("set.ini", ["[members db]", "command = (echo a; exit 7) | cat"])
        self.refused("build", "--set", "set.ini", "-o", "x", says="[members db]")

    def test_any_failed_part_of_a_command_stops_the_build(self):
        for command in ("cat nope; echo a", "echo a; x=$(cat nope; echo b); echo $x"):
            self.refused("build", "--set", self.write("set.ini", ["[members db]", f"command = {command}"]), "-o", "x", says="exit status 1")

    def test_each_path_needs_keys(self):
        section = ["[members all]", f"path = {self.write('full', ['a'])}", "path = other", "comment = #"]
        for content in ("", "# nothing today\n"):
            self.write("other", content)
            self.refused("build", "--set", self.write("set.ini", section), "-o", "x", says="[members all]: other has no keys")
        self.xorpack("build", "--set", self.write("set.ini", [*section, "allow-empty = yes"]), "-o", "set.xpkz")
        self.write("other", ["b"])
        self.assertEqual(self.report("build", "--set", self.write("set.ini", section), "-o", "set.xpkz")["sources"][0]["keys"], 2)

    def test_side_lists_inherit_no_option(self):
        self.write("members.txt", ["a;1", "b;2"])
        self.write("allow.csv", ["host,why", "b,x;y"])
        self.xorpack("build", "members.txt", "--delimiter", ";", "--column", 1, "--exclude", "allow.csv", "--list-column", "host", "-o", "set.xpkz")
        self.assert_right("set.xpkz", ["a"], ["b"])

    def test_a_snapshot_builds_the_same_bytes_without_its_feeds(self):
        self.write("m", keys(5000))
        self.write("u", keys(5000, 4000))
        for number, described in enumerate((("--set", "lists/set.ini"),
                                            ("m", "--exclude", self.write("e", keys(9)), "--universe", "u", "--seed", 5, "--fpr", 0.003),
                                            (self.write("n", [1, -2, 3]), "--keys", "int", "--exclude", self.write("x", [-2]), "--layout", "ribbon"))):
            self.xorpack("build", *described, "-o", "direct")
            self.xorpack("snapshot", *described, "-o", "night")
            (self.dir / "night").rename(self.dir / f"moved{number}")
            self.xorpack("build", "--set", f"moved{number}/set.ini", "-o", "later")
            self.assertEqual(self.read("later"), self.read("direct"))
        self.refused("snapshot", "m", "-o", "lists", says="is not a snapshot's")
