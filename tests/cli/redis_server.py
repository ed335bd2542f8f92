"""A real Redis or Valkey with the module loaded, and a client that keeps RESP's types apart.

$REDIS_SERVER names another server than Debian's.
"""
import os
import socket
import subprocess
import time

from harness import BUILD, SANITIZED, CommandTest

SERVER = os.environ.get("REDIS_SERVER", "redis-server")
MODULE = BUILD / "xorpack-redis.so"


def sanitizer_env():
    """What a program that was built without sanitizers needs in order to load code that has them."""
    if not SANITIZED:
        return {}
    runtime = subprocess.check_output([os.environ.get("CC", "cc"), "-print-file-name=libasan.so"], text=True)
    return {"LD_PRELOAD": runtime.strip(), "ASAN_OPTIONS": "detect_leaks=0"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, f"never happened: {what}"
        time.sleep(0.01)
    return result


class Error(str):
    """An error reply. It is a value, since it may be one item of an array."""


def encode(*words):
    words = [word if isinstance(word, bytes) else str(word).encode() for word in words]
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(word), word) for word in words)


class Client:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(120)
        self.socket.connect(str(path))
        self.replies = self.socket.makefile("rb")

    def close(self):
        self.replies.close()
        self.socket.close()

    def __call__(self, *words):
        self.socket.sendall(encode(*words))
        return self.read()

    def read(self):
        line = self.replies.readline()
        assert line, "the server hung up"
        kind, text = chr(line[0]), line[1:-2].decode()
        if kind == "_" or (kind in "$*" and text == "-1"):
            return None
        if kind in "$=":
            return self.replies.read(int(text) + 2)[:-2].decode(errors="surrogateescape")
        if kind in "*~":
            return [self.read() for _ in range(int(text))]
        if kind == "%":
            return {self.read(): self.read() for _ in range(int(text))}
        return {"+": str, "-": Error, ":": int, ",": float, "#": "t".__eq__}[kind](text)

    def info(self, name):
        reply = self("XP.INFO", name)
        assert not isinstance(reply, Error), reply
        return reply if isinstance(reply, dict) else dict(zip(reply[::2], reply[1::2]))


class Server:
    """It works in a directory of its own, and listens on a Unix socket there."""

    def __init__(self, directory, arguments, settings=()):
        directory.mkdir(exist_ok=True)
        self.path, self.log = directory / "socket", directory / "log"
        self.path.unlink(missing_ok=True)
        module = " ".join(f'"{word}"' for word in [MODULE, *arguments])
        lines = ["port 0", "bind 127.0.0.1", f"unixsocket {self.path}", f"logfile {self.log}", f"dir {directory}",
                 'save ""', *settings, f"loadmodule {module}"]
        (directory / "conf").write_text("\n".join(lines))
        self.process = subprocess.Popen([SERVER, directory / "conf"], env={**os.environ, **sanitizer_env()})
        self.clients = []

    def started(self):
        wait_until(lambda: self.process.poll() is not None or "eady to accept" in self.logged(), "a start")
        return self.process.poll() is None

    def logged(self):
        return self.log.read_text(errors="replace") if self.log.exists() else ""

    def connect(self):
        self.clients.append(Client(self.path))
        return self.clients[-1]

    def stop(self):
        for client in self.clients:
            client.close()
        self.process.terminate()
        code = self.process.wait(120)
        self.log.unlink(missing_ok=True)
        return code


class RedisTest(CommandTest):
    def launch(self, *arguments, settings=(), name="server"):
        """A path in the arguments counts from the test's directory."""
        server = Server(self.dir / name, [word.replace("=", f"={self.dir}/", 1) for word in arguments], settings)
        self.addCleanup(server.stop)
        return server

    def serve(self, *arguments, **options):
        """Sets self.server, and returns a client."""
        self.server = self.launch(*arguments, **options)
        self.assertTrue(self.server.started(), self.server.logged())
        return self.server.connect()

    def assert_error(self, reply, says):
        self.assertIsInstance(reply, Error)
        self.assertIn(says, reply)
