#include "pipeline/cli/print.h"

#include "formats/io/figures.h"
#include "pipeline/cli/fatal.h"

void print_json(json_t *json) {
    if (json_dumpf(must_have(json), stdout, JSON_INDENT(2))) fatal_errno("write to", "stdout");
    putchar('\n');
    json_decref(json);
}

void print_size(const char *label, uint64_t bytes, uint64_t keys) {
    printf("%-16s%s", label, figure_bytes(bytes).text);
    if (keys) printf(", %.2f bits a key", 8 * (double)bytes / (double)keys);
    putchar('\n');
}
