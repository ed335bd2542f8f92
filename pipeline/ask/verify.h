/* Checks a filter against the lists that it was built from. */
#pragma once

#include "pipeline/ask/ask.h"
#include "pipeline/build/feeds.h"

struct verification {
    struct asking missing;  /* members that answer "no", and are not excluded */
    struct asking matching; /* excluded keys that answer "maybe" */
    xorpack_error forgery;  /* set if a member is missing for an excluded key with its hash */
};

/* The feeds must be open. A universe among them is not read. */
xorpack_status verify_feeds(const xorpack *set, struct feeds *feeds, struct workspace *workspace,
                            struct verification *verification, xorpack_error *error);
