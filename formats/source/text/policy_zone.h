/* Response policy zones (RPZ): blocklists in the form of a DNS zone file. */
#pragma once

#include "formats/source/text/blocklists.h"

/* Whether a trimmed line is a record such as "a.example CNAME .", which only such a zone has. */
bool is_policy_record(struct text line);
bool is_policy_zone(struct text lines);

struct notation policy_zone_line(struct text line);
