#include "pipeline/cli/driver.h"

#include "pipeline/build/guard.h"
#include "pipeline/cli/progress.h"
#include "pipeline/cli/report.h"
#include "pipeline/cli/summary.h"

#include <signal.h>

static void write_report(void *context, const char *failure) {
    const struct driver *driver = context;
    xorpack_error error;
    if (driver->request.report &&
        report_write(driver->request.report, &driver->outcome, failure, &error))
        complain("the report is missing: %s", error.message);
}

void driver_check(struct driver *driver, xorpack_status status, xorpack_error *error) {
    if (!status) return;
    progress_erase();
    if (driver->builder) builder_fail(driver->builder, error, error);
    if (status == XORPACK_ERROR_UNBUILDABLE) summary_print_failures(&driver->outcome);
    sources_fail(&driver->feeds, error);
}

void driver_open_feeds(struct driver *driver, enum list deciding) {
    xorpack_build_options *options = &driver->request.options;
    struct key_rule implied = {0};
    xorpack_error error;
    driver_check(driver, feeds_open(&driver->feeds, &error), &error);
    driver_check(driver, feeds_imply_rule(&driver->feeds, deciding, &implied, &error), &error);
    if (!options->key_type) options->key_type = implied.type;
    if (!driver->request.has_seed) options->seed = implied.seed;
}

void driver_guard_input(const struct driver *driver, const char *path) {
    const struct request *request = &driver->request;
    const char *const outputs[] = {request->output, request->report, request->options.save_hashes};
    xorpack_error error;
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        must(guard_input(path, outputs[i], &error), &error);
}

static xorpack_status guard_report(const struct driver *driver, xorpack_error *error) {
    const struct request *request = &driver->request;
    if (!request->report || !strcmp(request->report, "-")) return XORPACK_OK;
    TRY(guard_distinct(request->output, request->report, error));
    TRY(guard_distinct(request->options.save_hashes, request->report, error));
    TRY(feeds_guard(&driver->feeds, request->report, error));
    return guard_output(request->report, PRODUCT_REPORT, request->options.force, error);
}

void driver_begin(struct driver *driver, enum written written, const char *bundle) {
    xorpack_build_options *options = &driver->request.options;
    xorpack_error error;
    driver->outcome =
        (struct outcome){.written = written, .feeds = &driver->feeds, .began = seconds_now()};
    if (driver->request.set_file) driver_guard_input(driver, driver->request.set_file);
    must(guard_report(driver, &error), &error);
    fatal_set_hook(write_report, driver);
    must(feeds_guard(&driver->feeds, bundle, &error), &error);
    must(feeds_guard(&driver->feeds, options->save_hashes, &error), &error);
    options->progress = driver->request.quiet ? NULL : progress_callback();
    must(builder_create(&driver->builder, bundle, options, &error), &error);
    driver->outcome.builder = driver->builder;
}

void driver_read(struct driver *driver) {
    xorpack_error error;
    driver_check(driver, feeds_read(&driver->feeds, driver->builder, &error), &error);
}

void driver_report(struct driver *driver) {
    fatal_set_hook(NULL, NULL);
    signal(SIGPIPE, SIG_IGN);
    progress_erase();
    write_report(driver, NULL);
    if (!driver->request.quiet) summary_print(&driver->outcome, driver->request.output);
}

void driver_free(struct driver *driver) {
    fatal_set_hook(NULL, NULL);
    progress_erase();
    xorpack_builder_free(driver->builder);
    feeds_free(&driver->feeds);
}
