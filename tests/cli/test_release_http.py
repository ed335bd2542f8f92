"""sync over HTTP: from nginx, and from a server that misbehaves."""
import gzip
import http.server
import os
import ssl
import subprocess
import sys
import threading
import time

from harness import BUILD, ROOT, XORPACK, keys

sys.path.append(str(ROOT / "tests/release"))
from releases import ReleaseTest


class Nginx(ReleaseTest):
    def test_three_nights_under_a_live_reader(self):
        url, common = self.start_nginx(), 999000
        self.publish(self.build(keys(common + 1000), output="0.xpkz", name="0.txt"))
        full = self.sync(source=url)
        with subprocess.Popen([BUILD / "tests/release/watch", "node/current.xpk", str(common)], cwd=self.dir,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as reader:
            self.assertEqual(reader.stdout.readline().strip(), full["content_id"])

            self.write("1.txt", keys(common) + keys(1000, common + 1000))
            self.xorpack("patch", "0.xpkz", "--old", "0.txt", "--new", "1.txt", "-o", "1.patch")
            self.publish("0.xpkz", "1.patch")
            patched = self.sync(source=url)
            self.assertEqual(reader.stdout.readline().strip(), patched["content_id"])
            self.assertLess(patched["bytes"], full["bytes"] / 100)
            self.assert_serves(1)

            self.rollback()
            self.assertLess(self.sync(source=url)["bytes"], 2000)
            self.assertEqual(reader.stdout.readline().strip(), full["content_id"])
            self.assert_serves(0)
        self.assertEqual(reader.returncode, 0)


class Handler(http.server.BaseHTTPRequestHandler):
    """A request for a file that ends in server.suffix takes the next of server.faults."""

    def do_GET(self):
        path = self.server.root / self.path.split("?")[0][1:]
        self.start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.requests.append((self.path, self.start))
        if not path.is_file():
            return self.send_error(404)
        self.content = path.read_bytes()
        faulty = path.suffix == self.server.suffix and self.server.faults
        try:
            getattr(self, self.server.faults.pop(0) if faulty else "whole")()
        except ConnectionError:
            pass

    def whole(self, most=None, sized=True):
        self.send_response(206 if self.start else 200)
        if self.start:
            self.send_header("Content-Range", f"bytes {self.start}-{len(self.content) - 1}/{len(self.content)}")
        if sized:
            self.send_header("Content-Length", len(self.content) - self.start)
        self.end_headers()
        self.wfile.write(self.content[self.start:][:most])

    def cut(self):
        self.whole(most=5000)

    def cut_unsized(self):
        self.whole(most=5000, sized=False)

    def ignore_range(self):
        self.start = 0
        self.whole()

    def busy(self):
        self.send_error(503)

    def come_back_later(self):
        self.server.asked_to_wait_at = time.monotonic()
        self.send_response(429)
        self.send_header("Retry-After", self.server.wait)
        self.end_headers()

    def refuse_if_early(self):
        early = time.monotonic() < self.server.asked_to_wait_at + self.server.wait
        self.send_error(403) if early else self.whole()

    def compress_unless_told_not_to(self):
        """RFC 9110 lets a server choose any coding if the request names none."""
        if self.headers["Accept-Encoding"] != "identity":
            self.content = gzip.compress(self.content)
        self.whole()

    def redirect_elsewhere(self):
        self.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: {self.server.elsewhere}{self.path}\r\n\r\n".encode())

    def stall(self):
        self.whole(most=0)
        self.rfile.read()

    def for_ever(self, piece=bytes(65536)):
        while True:
            self.wfile.write(piece)

    def endless(self):
        self.whole(sized=False)
        self.for_ever()

    def endless_headers(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\n")
        self.for_ever(b"X-More: " + b"x" * 1000 + b"\r\n")

    def redirect(self):
        self.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: {self.path}?moved\r\n\r\n".encode())

    def endless_redirect(self):
        self.wfile.write(f"HTTP/1.1 302 Found\r\nLocation: {self.path}\r\nTransfer-Encoding: chunked\r\n\r\n".encode())
        self.for_ever(b"1000\r\n" + bytes(4096) + b"\r\n")

    def log_message(self, *_):
        pass


class Faults(ReleaseTest):
    def setUp(self):
        super().setUp()
        self.publish(self.bundle(0))
        self.first = self.snapshot()
        self.sync()
        self.publish(self.bundle(1))
        self.file = "rel/" + self.manifest()["bundle"]["file"]
        self.serve()

    def serve(self, tls=None):
        self.server = server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.root = self.dir
        self.inject()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}/rel"

    def inject(self, *faults, suffix=".xpkz"):
        self.server.faults, self.server.suffix, self.server.requests = list(faults), suffix, []

    def fails(self, *arguments, **options):
        return self.sync_fails(*arguments, source=self.url, **options)

    def recovers(self, *arguments):
        result = self.sync(*arguments, source=self.url)
        self.assert_serves(1)
        return result

    def offsets(self):
        return [start for path, start in self.server.requests if path.endswith(".xpkz")]

    def test_wrong_key_fetches_nothing_but_the_signature(self):
        self.keypair("b")
        self.publish("1.xpkz", "--public-key", "a.pub", key="b")
        self.fails(says="no --public-key holds")
        self.assertEqual(self.server.requests, [("/rel/release.minisig", 0)])

    def test_changed_byte(self):
        for name in self.manifest_name(), self.file:
            self.flip(name)
            self.fails(says="digest")
            self.flip(name)
        self.recovers()

    def test_replayed_manifest(self):
        self.recovers()
        for name, content in self.first.items():
            self.write(f"rel/{name}", content)
        self.fails(says="older than")

    def test_cut_transfer_resumes_in_the_same_run_and_in_the_next(self):
        self.inject("cut", "cut_unsized", "cut")
        self.fails("--retries", 0, says="cannot fetch", code=4)
        self.assertEqual(self.recovers("--retries", 1)["retries"], 2)
        self.assertEqual(self.offsets(), [0, 5000, 10000, 15000])

    def test_bad_leftover_is_fetched_again(self):
        self.write(self.file.replace("rel/", "node/") + ".part", bytes(100))
        self.recovers()
        self.assertEqual(self.offsets(), [100, 0])

    def test_file_that_is_short_on_the_server(self):
        self.write(self.file, self.read(self.file)[:-1])
        self.fails(says="cut short")

    def test_server_that_ignores_range(self):
        self.inject("cut", "ignore_range")
        self.recovers()
        self.assertEqual(self.offsets(), [0, 5000])

    def test_endless_replies(self):
        for fault, suffix in [("endless", ".minisig"), ("endless", ".json"), ("endless", ".xpkz"),
                              ("endless_headers", ".xpkz"), ("endless_redirect", ".xpkz")]:
            self.inject(fault, suffix=suffix)
            self.assertLess(self.fails(says="goes on past")["bytes"], len(self.read(self.file)) + 2000)
        self.recovers()

    def test_404_is_not_retried_and_shows_no_secret(self):
        (self.dir / self.file).unlink()
        self.url = self.url.replace("//", "//user:hunter2@") + "?token=hunter2"
        result = self.fails(says="404", code=4)
        self.assertEqual(result["retries"], 0)
        self.assertNotIn("hunter2", result["error"])
        self.assertEqual(self.server.requests[-1], (f"/{self.file}?token=hunter2", 0))

    def test_503(self):
        self.inject("busy", "busy", "busy", suffix=".minisig")
        self.assertEqual(self.fails("--retries", 1, says="503", code=4)["retries"], 1)
        self.assertEqual(self.recovers()["retries"], 1)

    def test_stall(self):
        self.inject("stall")
        self.fails("--retries", 0, "--timeout", 1, says="too slow", code=4)

    def test_redirect(self):
        self.inject("redirect")
        self.recovers()

    def test_retry_after_is_waited_out_unless_it_is_long(self):
        self.server.wait = 3600
        self.inject("come_back_later")
        self.fails(says="a wait of 3600 s", code=4)
        self.assertEqual(self.offsets(), [0])
        self.server.wait = 1
        self.inject("come_back_later", "refuse_if_early")
        self.recovers()

    def test_files_are_asked_for_as_they_are(self):
        self.inject("compress_unless_told_not_to")
        self.recovers()

    def test_a_mistyped_url_shows_no_secret(self):
        for url in "user:hunter2@127.0.0.1/rel", "127.0.0.1/rel?token=hunter2", "htps://user:hunter2@127.0.0.1", "http://hunter2@[":
            self.assertNotIn("hunter2", self.sync_fails(source=url, says="")["error"])

    def test_the_url_can_come_from_a_file(self):
        self.xorpack("sync", "--url-file", self.write("url", [self.url + "?token=a"]), "--into", "node", "--public-key", "a.pub")
        self.assertEqual(self.server.requests[0], ("/rel/release.minisig?token=a", 0))
        self.assert_serves(1)

    def certificate(self, name):
        self.tool("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", f"/CN={name}", "-addext",
                  "subjectAltName=IP:127.0.0.1", "-keyout", f"{name}.key", "-out", f"{name}.pem")

    def serve_https(self):
        self.certificate("tls")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.dir / "tls.pem", self.dir / "tls.key")
        self.serve(tls)

    def test_https_checks_the_certificate(self):
        self.serve_https()
        self.fails(says="certificate", code=4)
        self.recovers("--ca-file", "tls.pem")

    def test_https_is_never_left_for_http(self):
        plain = self.server
        self.serve_https()
        self.server.elsewhere = f"http://127.0.0.1:{plain.server_port}"
        self.inject("redirect_elsewhere", suffix=".minisig")
        self.fails("--ca-file", "tls.pem", says="away from https", code=4)
        self.assertEqual(plain.requests, [])

    def test_a_ca_file_replaces_the_systems_authorities(self):
        """A test cannot add to those, so it watches whether they are looked at."""
        self.serve_https()
        self.certificate("other")
        for options, looked in ([], True), (["--ca-file", "other.pem"], False):
            result = subprocess.run(["strace", "-o", "calls", "-e", "trace=file", XORPACK, "sync", self.url, "--into", "node",
                                     "--public-key", "a.pub", *options], cwd=self.dir, capture_output=True, check=False,
                                    env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
            self.assertIn(b"certificate", result.stderr)
            self.assertEqual(b"/certs/" in self.read("calls"), looked)
