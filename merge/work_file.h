/* A file that one step of a cluster leaves for another: a body, a note that describes it, and a
 * trailer that seals the note and names the file's owner. */
#pragma once

#include "formats/io/buffer.h"
#include "formats/io/staged.h"

/* Steps work together if they agree on this. Raise it when a note or a body changes, and when the
 * same keys would be partitioned, sized or solved in another way. */
enum { WORK_FORMAT = 2 };

/* It starts zeroed. A put that fails is remembered, and work_file_seal returns the error. */
struct note {
    struct buffer bytes;
    bool out_of_memory;
};

void note_put(struct note *note, const void *bytes, size_t size);
void note_put_word(struct note *note, uint64_t word);
void note_put_text(struct note *note, const char *text); /* it may be NULL */

/* Appends note and trailer, commits the file, and frees the note. `owner` stands for the plan, the
 * step and the task. */
xorpack_status work_file_seal(struct staged_file *file, uint64_t owner, struct note *note,
                              xorpack_error *error);

struct work_file {
    int fd;
    struct path path;
    const char *remedy; /* how to make it again */
    struct buffer note;
    size_t taken;
    bool overrun;
};

/* A file that is missing, damaged or another's gives XORPACK_ERROR_DAMAGED, with the remedy. Close
 * it whatever the status. */
xorpack_status work_file_open(struct work_file *file, const char *path, uint64_t owner,
                              const char *remedy, xorpack_error *error);
void work_file_close(struct work_file *file);

xorpack_status work_file_fault(const struct work_file *file, const char *fault,
                               xorpack_error *error);

/* The next part of the note. Past its end they give zeros, and work_file_check_taken fails. A text
 * lasts as long as the file is open. */
void work_file_take(struct work_file *file, void *into, size_t size);
uint64_t work_file_take_word(struct work_file *file);
const char *work_file_take_text(struct work_file *file);
xorpack_status work_file_check_taken(const struct work_file *file, xorpack_error *error);
