# make bench-python SIZES='1e7 1e8', which are the keys and the Parquet rows
.PHONY: bench-python
bench-python: all python $(DATAFRAMES)/bin/python
	BUILD=$(BUILD) PYTHONPATH=$(abspath $(BUILD))/python $(DATAFRAMES)/bin/python -B tests/bench/dataframes.py $(SIZES)
