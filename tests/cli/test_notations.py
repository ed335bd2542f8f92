"""What the lists of each typed rule hold beside bare keys, and Pwned Passwords."""
import gzip
import hashlib
import os
import subprocess

from exact_sets import SetTest

SHA1 = hashlib.sha1(b"password").hexdigest()

# A rule, a list, the keys that must answer "maybe" and "no", and how many lines are skipped.
LISTS = [
    ("domain", "127.0.0.1 localhost\nfe80::1%lo0 localhost\n0.0.0.0 0.0.0.0\n255.255.255.255 broadcasthost\n"
     "127.0.0.1 localhost a.example\tB.example. local c.example#ads\r\n0 d.example\n:: bücher.example ## more\n",
     "a.example b.example c.example d.example xn--bcher-kva.example", "localhost local broadcasthost 0.0.0.0 x.a.example", 4),
    ("domain", "[Adblock Plus 2.0]\n! Title\n||a.example^\n||b.example^$important,all\n||c.example\n||*.d.example^|\n||пример.example^\n"
     "||e.example^$third-party\n||f.example/ads\n||g.example^$badfilter\n@@||h.example^\ni.example##.ad\nj.example,k.example#@#.ad\n"
     "l.example#?#div:has(> a b)\n/banner/*/img^\n.ads.\n||ads.\n||m*.example^\n|http://n.example/\n||o.example^$popup\n",
     "x.a.example b.example x.c.example x.d.example x.xn--e1afmkfd.example",
     " ".join(f"{name}.example" for name in "efghijklmno") + " ads x.ads", 15),
    *(("domain", rule, "b.example x.b.example", "example", 0) for rule in (
        *(f"||b.example^$dnsrewrite={answer}" for answer in ("NXDOMAIN", "0.0.0.0", "REFUSED", "ad-block.dns.adguard.com", "NOERROR;A;0.0.0.0")),
        "||b.example^$all,reason=malicious", '||b.example^$reason="bad, very",doc', "||b.example^$all,~popup", "||b.example^$doc,frame",
        "||b.example/", "||b.example/*", "||b.example^*", "||b.example/$all", "server=/b.example/0.0.0.0", "server=/b.example/::")),
    ("domain", "|a.example^\n|b.example|\n://c.example^\n|d.example/x\n||e.example/|\n||f.example^$frame\n||g.example^$doc,domain=a||b\n",
     "a.example b.example c.example", "x.a.example x.b.example d.example e.example f.example g.example", 4),
    ("domain", "#0.0.0.0 a.example\n# 127.0.0.1 b.example\n! as ||c.example^\n10.0.0.0 d.example\n", "d.example", "a.example", 3),
    ("domain", "$TTL 300\n@ IN SOA localhost. root.localhost. (\n  2024010101 ; serial\n  1h )\n  IN NS localhost.\n; note\na.example CNAME .\n"
     "*.b.example\t60\tIN\tCNAME\t. ; why\nc.example A 0.0.0.0\nd.example CNAME rpz-passthru.\n32.1.2.0.192.rpz-ip CNAME .\n",
     "a.example x.b.example c.example", "x.a.example d.example", 8),
    ("ip", "192.0.2.0/255.255.255.128\n198.51.100.0 255.255.255.0 # why\n203.0.113.8\t255.255.255.248\n",
     "192.0.2.127 198.51.100.255 203.0.113.15", "192.0.2.128 203.0.113.16", 0),
    ("domain", "a.example\nb.example##.ad\n", "a.example", "b.example", 1),
    ("domain", "local=/a.example/b.example/\naddress=/.c.example/#\nserver=/d.example/ # why\nserver=/e.example/#\nserver=/f.example/192.0.2.1\n",
     "x.a.example x.b.example x.c.example d.example", "e.example f.example", 2),
    ("domain", 'server:\n  local-zone: "a.example." always_nxdomain # why\nlocal-zone: b.example static\n'
     'local-zone: "c.example" transparent\nlocal-data: "d.example. A 0.0.0.0"\n',
     "x.a.example x.b.example d.example", "c.example x.d.example", 2),
    ("domain", "*.Bücher.example\n.straße.example ; why\n☃.example\na.example!\n",
     "x.xn--bcher-kva.example xn--strae-oqa.example xn--n3h.example a.example", "strasse.example", 0),
    ("ip", "; list\n! list\n192.0.2.0/25;SBL1\n198.51.100.1 - 198.51.100.3 # why\n2001:db8::1\t; why\nNULL\n",
     "192.0.2.127 198.51.100.2 2001:db8::1", "192.0.2.128 198.51.100.4", 2),
    ("serial", "# revoked\nserial=009C0D\n0a:01 # why\n", "9c0d a01", "9c", 1),
    ("hex", f"SHA1(a = b)= {SHA1}\n{'ab' * 20} a.bin\n{'cd' * 20} # why\n{'ef' * 20}  {'01' * 20}\n\\N\n",
     f"{SHA1} {'ab' * 20} {'cd' * 20} {'ef' * 20}", "01" * 20, 0),
    ("int", "7.0\n\\N\nNULL\n8 # why\n", "7 8", "0", 0),
]

NO_NOTATIONS = [
    ("domain", "1;a.example"), ("domain", "a.example;b.example"), ("domain", "a.example b.example"), ("domain", "0.0.0.0 a.example b/c"),
    ("domain", "address=/#/0.0.0.0"), ("domain", "/banner/"), ("domain", "||a.example^\n<html>"), ("domain", "a.example # why\rb.example\nc\nd"),
    ("ip", "192.0.2.1;192.0.2.9"), ("ip", "192.0.2.5 255.255.255.0"), ("ip", "192.0.2.0/255.0.255.0"),
    ("domain", "a.example.rpz.example. CNAME ."), ("hex", f"{'ab' * 16} {SHA1}"), ("hex", "12  abcd"), ("int", "7#8"),
]


class Notations(SetTest):
    def test_lists(self):
        for rule, text, yes, no, skipped in LISTS:
            with self.subTest(text):
                report = self.report("build", self.write("list", text), "--keys", rule, "--bits", 32, "-o", "set.xpkz")
                self.assertEqual([key for key in yes.split() if not self.count_maybes([key])], [])
                self.assertEqual([key for key in no.split() if self.count_maybes([key])], [])
                self.assertEqual(report["sources"][0]["skipped"], skipped)

    def test_other_lines_are_refused(self):
        for rule, text in NO_NOTATIONS:
            with self.subTest(text):
                self.assert_refused(self.try_build(self.write("list", text), "--keys", rule))

    def test_files_joined_without_a_newline_are_refused(self):
        for first, second in (("0.0.0.0 a.example", "0.0.0.0 b.example"), ("0.0.0.0 a.example", "127.0.0.1 localhost"),
                              ("a.example", "0.0.0.0\tb.example"), ("# The end", "0.0.0.0 b.example"), ("||a.example^", "||b.example^"),
                              ("||a.example^$all", "||b.example^"), ("@@||a.example^", "||b.example^"), ("a.example", "||b.example^"),
                              ("||a.example^", "[Adblock Plus 2.0]"), ("||a.example^", "0.0.0.0 b.example")):
            with self.subTest(first + second):
                self.refused("build", self.write("list", f"c.example\n{first}{second}\n"), "--keys", "domain", "--max-bad", 5, "-o", "x",
                             says=f"list:2: '{first}{second}' is two lines in one".replace("\t", "\\x09"))
                self.assert_built(self.write("one", first), self.write("two", second), "--keys", "domain")

    def test_an_exception_is_a_key_of_an_excluded_list(self):
        rules = self.write("rules", "||b.example^\n@@||ok.b.example^\n@@|one.b.example^$important\n@@||ads.b.example^$script\n")
        self.refused("build", rules, "--keys", "domain", "--exclude", rules, "-o", "x", says="`grep '^@@' FILE > NEW`")
        subprocess.run("grep '^@@' rules > allow", shell=True, cwd=self.dir, check=True)
        self.assert_built(rules, "--keys", "domain", "--exclude", "allow")
        self.assertEqual(self.count_maybes(["ok.b.example", "x.ok.b.example", "one.b.example"]), 0)
        self.assertEqual(self.count_maybes(["b.example", "x.one.b.example", "ads.b.example"]), 3)

    def test_a_question_is_never_a_range(self):
        self.refused("query", self.build(["192.0.2.0/24"], "--keys", "ip"), stdin=b"192.0.2.0/25\n", says="stdin:1")


class Pwned(SetTest):
    def write_ranges(self, counts):
        ranges = {}
        for digest, count in counts.items():
            ranges.setdefault(digest[:5].upper(), []).append(f"{digest[5:].upper()}:{count}")
        for prefix, lines in ranges.items():
            self.write(f"in/{prefix}.txt", "\r\n".join(lines))

    def test_range_files_equal_the_single_file(self):
        for digits in (40, 32):
            counts = {f"{digits:03}{number % 50:02}" + hashlib.sha1(b"%d" % number).hexdigest()[5:digits]: number % 7 for number in range(3000)}
            self.write_ranges(counts)
            self.write("all.txt.gz", gzip.compress("".join(f"{digest.upper()}:{count}\r\n" for digest, count in counts.items()).encode()))
            for least, options in ((1, []), (5, ["--min-count", 5])):
                self.assert_built("in", "--format", "pwned", *options)
                self.assert_set(digest for digest, count in counts.items() if count >= least)
                from_ranges = self.read("set.xpkz")
                self.assert_built("all.txt.gz", "--format", "pwned", *options)
                self.assertEqual(self.read("set.xpkz"), from_ranges)
            os.rename(self.dir / "in", self.dir / f"in{digits}")

    def test_a_range_without_its_name_is_refused(self):
        for options in (["--format", "pwned"], ["--delimiter", ":", "--column", 1], ["--keys", "hex"]):
            self.assert_refused(self.try_build("-", *options, stdin=f"{SHA1[5:]}:9\n".encode()))

    def test_an_error_page_among_the_ranges_is_refused(self):
        self.write_ranges({SHA1: 9})
        self.write("in/5BAA7.txt", "Rate limit exceeded")
        self.refused("build", "in", "--format", "pwned", "-o", "set.xpkz", says="in/5BAA7.txt:1")
