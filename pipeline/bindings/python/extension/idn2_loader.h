/* Stands in for the functions of libidn2 that the libraries call, and loads the system's when the
 * domain rule is first used. Under its licence, the LGPL, it is best left out of the wheel, and
 * slim images that lack it must still import the package. */
#pragma once

#include "core.h"

/* False, with an exception set, if the rule needs the library and it is missing. */
bool idn2_load_for(xorpack_key_type type);
