/* What the user asked of build, patch or the cluster steps. */
#pragma once

#include "pipeline/partition.h"
#include "pipeline/report.h"

enum list { LIST_MEMBERS, LIST_EXCLUDE, LIST_UNIVERSE, LISTS };

struct job {
    struct keys keys[LISTS];
    struct key_rule rule;
    struct recipe recipe;
    double wanted_rate; /* if not 0, it decides the width once the keys are counted */
    struct machine machine;
    struct report report;
    const char *output, *save_hashes;
    bool force;
    char *default_tmp;
    struct store *lists[LISTS]; /* NULL for a list that was not given */
    struct store *kept;         /* the members less those excluded, if that was needed */
};

/* Refuses outputs that would destroy something, and settles the machine and the report. `more` are
 * further inputs to protect. */
void job_begin(struct job *job, const struct input_list *more);
void job_free(struct job *job);

/* Reads every list that was given into its store. */
void job_partition(struct job *job);
void job_note_members(struct job *job, const struct reader_totals *totals);

/* The flags that the job's lists give an index. */
unsigned job_flags(const struct job *job);

/* The members less those excluded. The job owns the store. */
struct store *job_kept(struct job *job);

/* A new store of the hashes that the lists say must answer "no". */
struct store *job_unwanted(struct job *job);

/* Writes the index and the saved hashes, puts both files in place, and reports. */
struct writer;
void job_commit(struct job *job, struct writer *writer, struct tally listed, struct tally members);

/* The fewest bits that meet the rate for that many keys. If none do, the first gives the most and
 * the second is fatal. */
unsigned bits_nearest_rate(double rate, uint64_t keys);
unsigned bits_for_rate(double rate, uint64_t keys);
