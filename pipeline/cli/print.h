/* Descriptions on stdout. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* Takes over the value, which is NULL if memory ran out. */
void print_json(json_t *json);

/* One labelled line, with bits a key unless there are no keys. */
void print_size(const char *label, uint64_t bytes, uint64_t keys);
