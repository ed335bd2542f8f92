# make bench-serving SERVING='--keys 1e6 --set-keys 1e5 --image-bytes 1e7'
.PHONY: bench-serving
bench-serving: all
	.make/deps python3 $(call packages_in,pipeline/bindings/redis/packages)
	BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/cli python3 -B tests/bench/serving.py $(SERVING)
