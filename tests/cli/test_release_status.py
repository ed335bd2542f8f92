"""xorpack status, of a release and of a node."""
import os
import sys
import time

from harness import ROOT

sys.path.append(str(ROOT / "tests/release"))
from releases import COUNT, ReleaseTest, clock_ahead


class Status(ReleaseTest):
    def test_a_release_tells_what_is_live_since_when_and_what_is_kept(self):
        self.publish(self.bundle(0), "--name", "keys", env=clock_ahead(-7200))
        self.publish("0.xpkz")
        status = self.status()
        self.assertAlmostEqual(status["time"] - status["since"], 7200, delta=600)
        self.publish(*self.patch(0, 1))
        withdrawn = self.manifest()["generation"]
        self.rollback()
        status, manifest = self.status(), self.manifest()
        for field in "name", "generation", "keys", "content_id", "bundle", "patch", "time":
            self.assertEqual(status[field], manifest[field])
        self.assertEqual([(kept["generation"], kept["withdrawn"]) for kept in status["earlier"]], [(withdrawn, True)])
        text = self.xorpack("status", "rel").stdout.decode()
        self.assertIn(f"generation {manifest['generation']}, since {time.strftime('%F %T', time.gmtime(status['since']))} UTC", text)
        self.assertRegex(text, f"kept +generation {withdrawn} .*20,000 keys, withdrawn")

    def test_the_signature_is_checked_if_a_key_is_given(self):
        self.keypair("b")
        self.publish(self.bundle(0))
        self.assertFalse(self.status()["verified"])
        self.assertTrue(self.status("rel", "--public-key", "a.pub")["verified"])
        self.assertIn(self.status()["signer"], self.read("a.pub").decode())
        self.refused("status", "rel", "--public-key", "b.pub", says="no --public-key holds")
        self.refused("status", ".", says="neither a release nor a node")

    def test_a_node_tells_what_its_image_is_even_if_its_state_is_ahead(self):
        self.publish(self.bundle(0))
        first, image = self.sync(), self.read("node/current.xpk")
        self.publish(self.bundle(1))
        second = self.sync()
        status = self.status("node")
        self.assertEqual((status["kind"], status["generation"], status["keys"], status["earlier"][0]["generation"]),
                         ("node", second["generation"], COUNT, first["generation"]))
        os.utime(self.dir / self.write("node/current.xpk", image), (1000, 1000))
        status = self.status("node")
        self.assertEqual((status["generation"], status["since"], status["pending"]), (first["generation"], 1000, second["generation"]))
