"""The LuaJIT binding and its configuration, in Debian's nginx."""
import http.client
import os
import shutil
import signal
import subprocess
import unittest

from harness import BUILD, ROOT, SANITIZED, CommandTest
from redis_server import free_port, wait_until

LUA = ROOT / "pipeline/bindings/lua"
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
MAIN = """load_module /usr/lib/nginx/modules/ndk_http_module.so;
load_module /usr/lib/nginx/modules/ngx_http_lua_module.so;
daemon off; worker_processes 2; pid pid; error_log log;
events {{}}
http {{
    access_log off; client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    lua_package_path "{lua}/?.lua;;";
    {site}
}}
"""


@unittest.skipIf(SANITIZED, "a sanitized library needs its runtime")
class Nginx(CommandTest):
    def install(self, name, members, rule, *options):
        (self.dir / name).mkdir(exist_ok=True)
        self.xorpack("unpack", self.build(members, "--keys", rule, "--bits", 32, *options), "-o", f"{name}/current.xpk", "--force")

    def setUp(self):
        super().setUp()
        self.dir.chmod(0o755)  # a worker that root started is nobody
        self.addCleanup(os.umask, os.umask(0o022))
        self.port = free_port()
        self.write("www/index.html", "hello")
        self.install("hosts", ["ads.example", "*.evil.example"], "domain", "--exclude", self.write("allowed", ["ok.evil.example"]))
        self.install("clients", ["127.0.0.9", "127.0.1.0/24"], "ip")

    def launch(self, site=None):
        """By default with the shipped configuration, but for its paths and port."""
        site = site or (LUA / "nginx.conf").read_text()
        for shipped, own in (("/var/lib/xorpack", self.dir), ("/var/www/html", self.dir / "www"),
                             ("listen 8080", f"listen 127.0.0.1:{self.port}")):
            site = site.replace(shipped, str(own))
        self.write("nginx.conf", MAIN.format(lua=LUA, site=site))
        self.nginx = subprocess.Popen([NGINX, "-p", self.dir, "-c", "nginx.conf", "-e", "log"], stderr=subprocess.DEVNULL,
                                      env={**os.environ, "LD_LIBRARY_PATH": str(BUILD)})
        self.addCleanup(self.nginx.wait)
        self.addCleanup(self.nginx.terminate)
        wait_until(lambda: self.nginx.poll() is not None or (self.dir / "pid").exists(), "a start")

    def get(self, host, client="127.0.0.1"):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120, source_address=(client, 0))
        connection.request("GET", "/", headers={"Host": host})
        with connection.getresponse() as response:
            self.body = response.read().decode()
        connection.close()
        return response.status

    def test_it_blocks_by_host_and_by_client(self):
        self.launch()
        for host, status in {"ads.example": 403, "ADS.example.:8080": 403, "x.ads.example": 200, "evil.example": 403,
                             "a.b.evil.example": 403, "ok.evil.example": 200, "notevil.example": 200, "[::1]": 200,
                             "a$b.evil.example": 400}.items():
            self.assertEqual(self.get(host), status, host)
        for client, status in {"127.0.0.9": 403, "127.0.0.10": 200, "127.0.1.77": 403, "127.0.2.0": 200}.items():
            self.assertEqual(self.get("fine.example", client), status, client)

    def test_it_reloads_live_and_survives_a_bad_file(self):
        self.launch()
        self.write("hosts/next", "<html>")
        os.replace(self.dir / "hosts/next", self.dir / "hosts/current.xpk")
        wait_until(lambda: self.read("log").count(b"hosts keeps its old version") == 2, "both workers to complain")
        self.assertEqual(self.get("ads.example"), 403)
        self.install("hosts", ["new.example"], "domain")
        wait_until(lambda: (self.get("new.example"), self.get("ads.example")) == (403, 200), "a reload")
        self.install("clients", ["127.0.0.5"], "ip")
        self.nginx.send_signal(signal.SIGHUP)
        wait_until(lambda: self.get("fine.example", "127.0.0.5") == 403, "nginx's own reload")

    def test_it_does_not_start_with_a_file_of_another_rule(self):
        self.install("clients", ["a.example"], "domain")
        self.launch()
        self.assertEqual(self.nginx.poll(), 1)
        self.assertIn(b"where ip keys are expected", self.read("log"))

    def test_the_bindings_calls(self):
        self.build(b"first line\na\0b\n", "--keys", "exact", "--format", "lines", "--bits", 32)
        self.launch("""server { listen 8080; location / { content_by_lua_block {
            local xorpack, path = require("xorpack"), "/var/lib/xorpack/set.xpkz"
            local set = xorpack.open(path)
            ngx.say(set:contains("a\\0b"), " ", set:contains("a"), " ", set:refresh())
            ngx.say(set:contains(""))
            ngx.say(pcall(set.contains, set, 7))
            ngx.say(pcall(xorpack.open, path, {rule = "ipv4"}))
            ngx.say(xorpack.open(path, {max_memory = 1}))
            set = nil
            collectgarbage()
        }}}""")
        self.assertEqual(self.get("any"), 200)
        self.assertRegex(self.body, "^true false false\nnil.*rejects.*\nfalse.*must be a string.*\n"
                                    "false.*no key rule is called ipv4\nnil.*over the ceiling")
