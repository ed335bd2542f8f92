BENCH_PROGRAMS := $(addprefix $(BUILD)/tests/bench/,generate calls peers)
$(BUILD)/tests/bench/calls: BENCH_LIBS := $(BUILD)/libxorpack.a -lzstd
$(BUILD)/tests/bench/peers: BENCH_LIBS := -lbloom
$(BENCH_PROGRAMS): $(BUILD)/%: %.c tests/bench/keys.h $(BUILD)/libxorpack.a
	@mkdir -p $(@D)
	$(CC) $(COMMON) -Wall -Wextra $(WERROR) -O3 $< $(BENCH_LIBS) -o $@

# make bench SIZES='1e3 1e6'
.PHONY: bench charts
bench: all
	.make/deps libbloom-dev golang-github-dcso-bloom-cli zstd python3
	$(MAKE) $(BENCH_PROGRAMS)
	BUILD=$(BUILD) python3 tests/bench/run.py $(SIZES)

charts: all
	.make/deps gnuplot-nox jq
	BUILD=$(abspath $(BUILD)) tests/bench/charts
