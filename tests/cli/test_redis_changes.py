"""The Redis module's mutable tier."""
import ipaddress
import random
import uuid

from redis_server import RedisTest, encode, free_port, wait_until


class Changes(RedisTest):
    def serve_keys(self, members, *options, **server_options):
        self.build(members, "--bits", 32, *options)
        return self.serve("s=set.xpkz", **server_options)

    def test_add_del_and_reset(self):
        redis = self.serve_keys(["ant", "bee"])
        asked = ("XP.MEXISTS", "s", "ant", "bee", "cat", "dog")
        self.assertEqual(redis("XP.ADD", "s", "cat", "cat", "ant"), 2)
        self.assertEqual(redis("XP.DEL", "s", "ant", "dog"), 1)
        self.assertEqual((redis(*asked), redis.info("s")["changes"]), ([0, 1, 1, 0], 3))
        self.assertEqual(redis("XP.RESET", "s", "ant", "eel"), 1)
        self.assertEqual(redis(*asked), [1, 1, 1, 0])
        self.assertEqual(redis("XP.RESET", "s", "cat", "dog"), 2)
        self.assertEqual((redis(*asked), redis("DBSIZE")), ([1, 1, 0, 0], 0))
        self.assertEqual((redis("XP.RESET", "s", "cat"), redis("DBSIZE")), (0, 0))

    def test_changes_follow_the_files_rule(self):
        one = uuid.UUID(int=3**80)
        cases = {"text": (" " + "AB" * 16, "ab" * 16, "ab" * 16 + "x"), "nocase": ("Ant " + "X" * 300, "aNT " + "x" * 300, "ant"),
                 "exact": ("a ", "a ", "a"), "hex": ("0xAB01", "ab01", "ab02"), "uuid": (f"{{{one}}}", one.hex.upper(), "1" * 32),
                 "int": ("-1.0", 2**64 - 1, 1), "domain": ("A.Example.", "a.example", "x.a.example"),
                 "ip": ("010.0.0.1", "::FFFF:a00:1", "8.0.0.1"), "serial": ("00:0A:BC", "0xabc", "abc0")}
        for rule in cases:
            member = {"uuid": "2" * 32, "ip": "::1"}.get(rule, "1234")
            self.build([member], "--keys", rule, "--bits", 32, output=rule)
        redis = self.serve(*(f"{rule}={rule}" for rule in cases))
        for rule, (written, same, other) in cases.items():
            with self.subTest(rule):
                self.assertEqual(redis("XP.ADD", rule, written), 1)
                self.assertEqual(redis("XP.MEXISTS", rule, same, other), [1, 0])
                self.assertEqual(redis("XP.RESET", rule, same), 1)

    def test_a_rejected_key_changes_nothing(self):
        redis = self.serve_keys(["::1"], "--keys", "ip")
        self.assert_error(redis("XP.ADD", "s", "10.0.0.1", "10.0.0.1-10.0.0.5"), "rejects key 2")
        self.assertEqual(redis("DBSIZE"), 0)
        self.assertEqual(redis("XP.ADD", "s", "10.0.0.0/30"), 1)
        self.assert_error(redis("XP.EXISTS", "s", "10.0.0.0/30"), "rejects")

    def check_against_model(self, redis, entries, asked, size_if_covers, members):
        """The narrowest change that covers a key decides, and else the file."""
        chance, model = random.Random(19), {}
        for _ in range(150):
            entry, command = chance.choice(entries), chance.choice(["XP.ADD", "XP.DEL", "XP.RESET"])
            redis(command, "s", entry)
            model[entry] = {"XP.ADD": 1, "XP.DEL": 0, "XP.RESET": None}[command]
            expected = []
            for key in asked:
                covering = [(size, answer) for entry, answer in model.items()
                            if answer is not None and (size := size_if_covers(entry, key))]
                expected.append(min(covering)[1] if covering else int(key in members))
            self.assertEqual(redis("XP.MEXISTS", "s", *asked), expected, model)

    def test_wildcards_cover(self):
        names = ["a", "a.a", "b.a", "ab.a", "a.b.a", "b.b.a", "a.a.b.a", "b"]

        def size_if_covers(entry, name):
            return 1 if entry == name else f".{name}".endswith(entry[1:]) and entry[0] == "*" and 99 - len(entry)

        redis = self.serve_keys(names[::3], "--keys", "domain")
        self.check_against_model(redis, names + [f"*.{name}" for name in names], names + ["x.ab.a"], size_if_covers, names[::3])

    def test_prefixes_cover(self):
        addresses = list(map(ipaddress.ip_address, ["10.0.0.1", "10.0.0.2", "10.0.1.7", "10.200.0.1", "2001:db8::1", "2001:db9::1"]))
        networks = sorted({ipaddress.ip_network((address, length), strict=False) for address in addresses
                           for length in (7, 23, 30, 31, address.max_prefixlen)}, key=str)
        redis = self.serve_keys(addresses[::2], "--keys", "ip")
        self.check_against_model(redis, networks, addresses, lambda network, address: address in network and network.num_addresses,
                                 addresses[::2])

    def test_changes_outlast_a_file_that_agrees_with_them(self):
        redis = self.serve_keys(["ant"])
        redis("XP.ADD", "s", "bee")
        for reloads, members in enumerate([["bee"], ["cat"]], 1):
            self.build(members, "--bits", 32)
            wait_until(lambda: redis.info("s")["reloads"] == reloads, "a reload")
        self.assertEqual(redis("XP.MEXISTS", "s", "ant", "bee", "cat"), [0, 1, 1])

    def test_restart_from_a_snapshot_and_from_the_aof(self):
        for name, settings in ("rdb", ["save 1000 1"]), ("aof", ["appendonly yes"]):
            with self.subTest(name):
                redis = self.serve_keys(["ant.example"], "--keys", "domain", settings=settings, name=name)
                redis("XP.ADD", "s", "*.bee.example", "cat.example")
                redis("XP.DEL", "s", "ant.example")
                redis("XP.RESET", "s", "cat.example")
                self.assertEqual(self.server.stop(), 0)
                redis = self.serve("s=set.xpkz", settings=settings, name=name)
                self.assertEqual(redis("XP.MEXISTS", "s", "ant.example", "x.bee.example", "cat.example"), [0, 1, 0])

    def test_a_replica_follows(self):
        port = free_port()
        primary = self.serve_keys(["ant", "bee"], settings=[f"port {port}", "repl-diskless-sync-delay 0"])
        primary("XP.ADD", "s", "cat", "dog")
        replica = self.serve("s=set.xpkz", name="replica", settings=[f"replicaof 127.0.0.1 {port}"])
        asked = ("XP.MEXISTS", "s", "ant", "bee", "cat", "dog")
        wait_until(lambda: replica(*asked) == [1, 1, 1, 1], "a full sync")
        primary("XP.DEL", "s", "ant")
        primary("XP.RESET", "s", "dog")
        wait_until(lambda: replica(*asked) == [0, 1, 1, 0], "replication")
        self.assert_error(replica("XP.ADD", "s", "eel"), "READONLY")
        primary("XP.RESET", "s", "ant", "cat")
        wait_until(lambda: replica("DBSIZE") == 0, "the last reset")

    def test_a_cluster_routes_by_the_sets_name(self):
        redis = self.serve_keys(["ant"], settings=[f"port {free_port()}", f"cluster-port {free_port()}", "cluster-enabled yes",
                                                   "cluster-require-full-coverage no"])
        self.assert_error(redis("XP.EXISTS", "s", "ant"), "CLUSTERDOWN")
        redis("CLUSTER", "ADDSLOTS", redis("CLUSTER", "KEYSLOT", "s"))
        wait_until(lambda: redis("XP.EXISTS", "s", "ant") == 1, "the slot to be served")
        self.assertEqual(redis("XP.ADD", "s", "bee", "cat"), 2)
        self.assertEqual(redis("XP.MEXISTS", "s", "bee", "cat", "dog"), [1, 1, 0])

    def test_calls_leak_no_memory(self):
        redis = self.serve_keys(["a.example"], "--keys", "domain")
        calls = ["XP.ADD s *.b.example c.example", "XP.DEL s d.example", f"XP.ADD s e.example {'x' * 300}", "XP.INFO s",
                 f"XP.MEXISTS s x.b.example d.example {'x' * 300}", "XP.RESET s *.b.example c.example d.example",
                 "HSET s a 1", "XP.EXISTS s a", "DEL s"]

        def used_after(rounds):
            for _ in range(rounds):
                redis.socket.sendall(b"".join(encode(*call.split()) for call in calls))
                for _ in calls:
                    redis.read()
            return int(redis("INFO", "memory").split("used_memory:")[1].split()[0])

        before = used_after(100)
        self.assertLess(used_after(5000) - before, 5000 * 16)

    def test_watch_sees_a_change(self):
        redis = self.serve_keys(["ant"])
        redis("WATCH", "s")
        self.server.connect()("XP.ADD", "s", "bee")
        redis("MULTI")
        self.assertIsNone(redis("EXEC"))

    def test_no_change_is_taken_that_could_be_evicted(self):
        redis = self.serve_keys(["ant"], settings=["maxmemory 1gb", "maxmemory-policy allkeys-lru"])
        self.assert_error(redis("XP.ADD", "s", "bee"), "maxmemory-policy")
        self.assertEqual(redis("XP.MEXISTS", "s", "ant", "bee"), [1, 0])
        for policy in "volatile-lru", "noeviction":
            redis("CONFIG", "SET", "maxmemory-policy", policy)
            self.assertEqual(redis("XP.ADD", "s", policy), 1)
        redis("CONFIG", "SET", "maxmemory", 1)
        self.assert_error(redis("XP.ADD", "s", "bee"), "OOM")
        self.assertEqual(redis("XP.RESET", "s", "noeviction"), 1)

    def test_another_value_at_the_sets_name_is_left_alone(self):
        redis = self.serve_keys(["ant"])
        for command in ("SET", "s", "x"), ("HSET", "s", "ant", "0"), ("HSET", "s", "", "text:" + "x" * 129):
            redis(*command)
            before = redis("DUMP", "s")
            for name in "XP.EXISTS", "XP.ADD", "XP.RESET":
                self.assert_error(redis(name, "s", "ant"), "WRONGTYPE")
            self.assertEqual(redis("DUMP", "s"), before)
            redis("RENAME", "s", "old")
            self.assertEqual(redis("XP.EXISTS", "s", "ant"), 1)

    def test_changes_are_never_read_under_another_rule(self):
        redis = self.serve_keys(["ant"], settings=["appendonly yes"])
        redis("XP.ADD", "s", "Bee")
        self.build(["cat"], "--keys", "nocase")
        self.assertIn("nocase keys", wait_until(lambda: redis.info("s")["error"], "a refusal"))
        self.assertEqual(redis("XP.MEXISTS", "s", "ant", "Bee"), [1, 1])
        self.server.stop()
        redis = self.serve("s=set.xpkz", settings=["appendonly yes"])
        self.assert_error(redis("XP.EXISTS", "s", "Bee"), "under the nocase rule")
