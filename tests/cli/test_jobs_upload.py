"""UPLOAD, against rclone's own WebDAV server, from which a node then syncs."""
import re
import sys

from harness import ROOT

sys.path.append(str(ROOT / "tests/release"))
from jobs import JobTest


class Upload(JobTest):
    def requests(self, *command):
        """What a job asked the server to change: method, file and Cache-Control."""
        log = self.job(*command).stderr
        found = re.findall(r"(PUT|DELETE) /keys/(\S+) HTTP/1.1\n((?:.+\n)*)", log)
        return [(method, name, re.findall("Cache-Control: (.*)", headers)) for method, name, headers in found]

    def test_files_then_the_signature_then_deletions_each_with_its_cache_header(self):
        url = self.start_rclone("store")
        self.write("store/keys/about.json", "not ours")
        self.write("rclone.conf", ["[store]", "type = webdav", f"url = {url}"])
        self.configure("UPLOAD=store:keys UPLOAD_OPTIONS=(--config rclone.conf --dump headers)",
                       f"PUBLISH_OPTIONS=(--keep 1) SOURCE={url}/keys")
        self.first_night()
        self.night(1)
        requests = self.requests("override", "block", "urgent")
        steps = [(method, name == "release.minisig", *cache) for method, name, cache in requests]
        for_ever = "public, max-age=31536000, immutable"
        self.assertEqual(steps, [("PUT", False, for_ever)] * 2 + [("PUT", True, "no-cache"), ("DELETE", False)])

        published = {name: content for name, content in self.snapshot().items() if name != ".lock"}
        self.assertEqual(self.snapshot("store/keys"), {**published, "about.json": b"not ours"})
        self.job("edge")
        self.assertEqual(self.matching(["urgent"]), {"urgent"})

    def test_a_failed_upload_fails_the_night_which_can_be_run_again(self):
        self.configure(f"UPLOAD={self.write('blocked', 'a file')}/keys UPLOAD_OPTIONS=(--config /dev/null --retries 1)")
        self.first_night(code=4, says="upload failed")
        (self.dir / "blocked").unlink()
        self.job("nightly", says="unchanged")
        self.assertEqual(self.read("blocked/keys/release.minisig"), self.read("rel/release.minisig"))
