/* Sources that read bytes: files, directories, stdin, and the output of a command.
 *
 * All that these calls are given is copied. After a failure *source is NULL. */
#pragma once

#include "formats/source/settings.h"
#include "formats/source/source.h"

#include <sys/stat.h>

/* Lists the files at once. A directory stands for the files under it, and "-" for stdin. */
xorpack_status source_of_files(struct source **source, const char *const *paths, size_t count,
                               const struct input_options *options, xorpack_error *error);

/* One task's share of the same, by size. Each record is in exactly one share. Refuses pipes. */
xorpack_status source_of_share(struct source **source, const char *const *paths, size_t count,
                               const struct input_options *options, unsigned task, unsigned tasks,
                               xorpack_error *error);

/* The command runs under `bash -eo pipefail` once reading begins, in `directory` unless that is
 * NULL. If it fails, so does the read. `name` stands for its output in messages. */
xorpack_status source_of_command(struct source **source, const char *command, const char *directory,
                                 const char *name, const struct input_options *options,
                                 xorpack_error *error);

/* Cuts one of these sources into chunks of 8 bytes to 512 KiB, in place of the fastest size. Its
 * keys are the same at any size. */
void source_set_chunk_size(struct source *source, size_t size);

/* The rest take any kind of source, and find nothing in one that reads no files. */

bool source_reads_file(const struct source *source, const struct stat *file);
bool source_reads_stdin(const struct source *source);

/* Of the names, sizes and times of all the listed files: the same in every share. */
uint64_t source_fingerprint(const struct source *source);

/* Raw numbers and Pwned Passwords set the rule's type, and saved hashes among the first files set
 * all of it. Other keys leave it as it is. */
xorpack_status source_imply_rule(const struct source *source, struct key_rule *rule,
                                 xorpack_error *error);
