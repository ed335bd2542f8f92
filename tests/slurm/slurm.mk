.PHONY: test-slurm
test-slurm: $(BUILD)/xorpack
	.make/deps slurmctld slurmd slurm-client munge iproute2
	$(if $(filter 0,$(shell id -u)),,sudo) env BUILD=$(abspath $(BUILD)) tests/slurm/run
