# Kernels are compiled once for each CPU path: see cpu.h.
TARGET := $(shell $(CC) -dumpmachine)
PATHS := $(if $(findstring x86_64,$(TARGET)),avx2 avx512)$(if $(findstring aarch64,$(TARGET)),neon)
AVX2 := -mavx2 -mbmi -mbmi2 -mpopcnt
AVX512 := $(AVX2) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512
objects = $(1:%.c=$(BUILD)/obj/%.o) \
	$(foreach path,$(PATHS),$(patsubst %.c,$(BUILD)/obj/%.$(path).o,$(filter %_kernel.c,$(1))))

$(BUILD)/obj/%.avx2.o: %.c $(BUILD)/flags
	$(call say,CC) $(COMPILE) -DKERNEL_AVX2 $(AVX2) -c $< -o $@
$(BUILD)/obj/%.avx512.o: %.c $(BUILD)/flags
	$(call say,CC) $(COMPILE) -DKERNEL_AVX512 $(AVX512) -c $< -o $@
$(BUILD)/obj/%.neon.o: %.c $(BUILD)/flags
	$(call say,CC) $(COMPILE) -DKERNEL_NEON -c $< -o $@
