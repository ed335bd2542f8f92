# `make python` lays the package out in $(BUILD)/python, which is what a wheel holds.
BINDING := pipeline/bindings/python
PYTHON_INCLUDE ?= $(shell python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')
PACKAGE_FILES := $(patsubst $(BINDING)/%,$(BUILD)/python/%,$(wildcard $(BINDING)/xorpack/*.py* $(BINDING)/xorpack/py.typed))
EXTENSION := $(BUILD)/python/xorpack/_core.abi3.so
EXTENSION_OBJECTS := $(call objects,$(wildcard $(BINDING)/extension/*.c))

.PHONY: python lint-python test-dataframes
python: $(EXTENSION) $(PACKAGE_FILES)
test-programs: python

$(PACKAGE_FILES): $(BUILD)/python/%: $(BINDING)/%
	$(call say,COPY) cp $< $@

$(EXTENSION_OBJECTS): $(BUILD)/obj/%.o: %.c $(BUILD)/flags
	$(call say,CC) $(COMPILE) -isystem '$(PYTHON_INCLUDE)' -c $< -o $@
-include $(EXTENSION_OBJECTS:.o=.d)

# The libraries less OpenMP and the readers of files, whose packages a build by pip can then do without.
EXTENSION_SOURCES := $(filter-out formats/io/threads.c pipeline/build/feeds.c,\
	$(call sources_in,formats/io formats/source/arrays merge pipeline/spill pipeline/build) \
	$(addprefix formats/source/,complaint.c hasher.c idn.c netmask.c saved.c))
EXTENSION_PARTS := $(sort $(call objects,$(EXTENSION_SOURCES)) $(LIBRARY_OBJECTS))

# It needs only libc. With its own zstd it also writes the same bytes, whichever one the process has loaded.
OWN_ZSTD = $(or $(wildcard $(shell $(CC) -print-file-name=libzstd.a)),-lzstd)
$(EXTENSION): $(EXTENSION_OBJECTS) $(EXTENSION_PARTS)
	$(call say,LINK) $(CC) -shared $(CFLAGS) $(LDFLAGS) $^ $(OWN_ZSTD) -pthread -lm \
		-Wl,--gc-sections,--version-script=$(BINDING)/extension/exports.map -o $@

lint-python: python
	.make/deps mypy
	mypy --strict --cache-dir=$(BUILD)/mypy $(BINDING)
	cd $(BUILD)/python && PYTHONPATH=. PYTHONDONTWRITEBYTECODE=1 MYPY_CACHE_DIR=../mypy stubtest xorpack._core

# Debian has none of these but pandas. They come with a newer Python, which tries the stable ABI.
DATAFRAMES ?= $(BUILD)/dataframes
$(DATAFRAMES)/bin/python:
	micromamba create -q -y -p $(abspath $(DATAFRAMES)) -c conda-forge python=3.12 pyarrow polars pandas python-duckdb

test-dataframes: all python $(DATAFRAMES)/bin/python
	BUILD=$(abspath $(BUILD)) PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=tests/cli $(DATAFRAMES)/bin/python \
		-m unittest discover -s tests/dataframes -p 'test_*$(ONLY)*.py'
