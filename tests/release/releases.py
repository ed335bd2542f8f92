"""What the release tests share: a key pair, a release in rel/ and a node in node/."""
import base64
import hashlib
import json
import os
import shutil
import socket
import subprocess
import time

from harness import BUILD, CommandTest, keys

COUNT = 20000
YEAR = 365 * 86400
NGINX = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin") or "nginx"
os.environ["no_proxy"] = "127.0.0.1"


def clock_ahead(seconds):
    """The environment of a process whose clock is wrong."""
    return {"LD_PRELOAD": str(BUILD / "tests/release/clock.so"), "CLOCK_OFFSET": str(seconds),
            "ASAN_OPTIONS": "verify_asan_link_order=0"}


class ReleaseTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.keypair("a")

    def keypair(self, name):
        self.xorpack("keypair", "--secret-key", f"{name}.key", "--public-key", f"{name}.pub")

    def tool(self, *command, **options):
        result = subprocess.run(command, cwd=self.dir, capture_output=True, text=True, check=False, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def reserve_address(self):
        """Bound but not listening, a socket keeps the port from others and lets our server have it."""
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return "%s:%d" % holder.getsockname()

    def start_nginx(self):
        address = self.reserve_address()
        temporary = "".join(f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        self.write("nginx.conf", f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {temporary}"
                                 f" access_log off; server {{ listen {address}; root .; }} }}")
        nginx = subprocess.Popen([NGINX, "-p", self.dir, "-c", "nginx.conf", "-e", "stderr"])
        self.addCleanup(nginx.wait)
        self.addCleanup(nginx.kill)
        while not (self.dir / "nginx.pid").exists():  # written once it listens
            self.assertIsNone(nginx.poll(), "nginx did not start")
            time.sleep(0.01)
        return f"http://{address}/rel/"

    def start_rclone(self, directory):
        (self.dir / directory).mkdir(exist_ok=True)
        server = subprocess.Popen(["rclone", "serve", "webdav", directory, "--addr", address := self.reserve_address(),
                                   "--config", "/dev/null", "--dir-cache-time", "0s"], cwd=self.dir, stderr=subprocess.PIPE)
        self.addCleanup(server.communicate)
        self.addCleanup(server.kill)
        self.assertTrue(any(address.encode() in line and b"started" in line for line in server.stderr))
        return f"http://{address}"

    def bundle(self, night, count=COUNT):
        """Each night drops 20 keys and adds 20."""
        return self.build(keys(count, 20 * night), output=f"{night}.xpkz", name=f"{night}.txt")

    def patch(self, base, night):
        self.xorpack("patch", f"{base}.xpkz", "--old", f"{base}.txt", "-o", f"{night}.patch",
                     "--new", self.write(f"{night}.txt", keys(COUNT, 20 * night)))
        return f"{base}.xpkz", f"{night}.patch"

    def publish(self, *arguments, key="a", to="rel", **options):
        return self.xorpack("publish", *arguments, "--to", to, "--secret-key", f"{key}.key", **options)

    def rollback(self, *arguments, key="a", **options):
        return self.xorpack("rollback", *arguments, "--to", "rel", "--secret-key", f"{key}.key", **options)

    def sync(self, *arguments, source="rel", **options):
        result = self.xorpack("sync", source, "--into", "node", "--public-key", "a.pub", "--json", *arguments,
                              **options)
        return json.loads(result.stdout) if result.stdout else result

    def sync_fails(self, *arguments, says, code=2, **options):
        before = self.read("node/current.xpk")
        result = self.sync(*arguments, code=code, **options)
        self.assertIn(says, result["error"])
        self.assertEqual(self.read("node/current.xpk"), before)
        return result

    def manifest_name(self):
        return "rel/" + self.read("rel/release.minisig").decode().splitlines()[2].split()[4]

    def manifest(self):
        return json.loads(self.read(self.manifest_name()))

    def status(self, directory="rel", *arguments):
        return json.loads(self.xorpack("status", directory, "--json", *arguments).stdout)

    def sign(self, manifest, names=None, key="a"):
        """Makes any manifest the live one, with minisign as the signer."""
        text = json.dumps(manifest).encode()
        name = hashlib.blake2b(text, digest_size=32).hexdigest() + ".json"
        self.tool("minisign", "-S", "-s", f"{key}.key", "-m", self.write(f"rel/{name}", text), "-x", "rel/release.minisig",
                  "-t", f"xorpack manifest {names or name} {len(text)}")

    def flip(self, name, at=None):
        content = bytearray(self.read(name))
        content[len(content) // 2 if at is None else at] ^= 1
        self.write(name, bytes(content))

    def flip_base64(self, name, line, at):
        lines = self.read(name).splitlines()
        content = bytearray(base64.b64decode(lines[line]))
        content[at] ^= 1
        lines[line] = base64.b64encode(content)
        self.write(name, b"\n".join(lines) + b"\n")

    def snapshot(self, directory="rel"):
        return {name: self.read(f"{directory}/{name}") for name in self.listing(directory)}

    def served(self):
        self.xorpack("verify", "node/current.xpk")
        return self.inspect("node/current.xpk")["content_id"]

    def assert_serves(self, night):
        self.xorpack("verify", "node/current.xpk", f"{night}.txt")
