/* IPv4 networks that are written with a netmask, which the key rule itself does not read. */
#pragma once

#include "formats/keys/address.h"

/* The length of the prefix that a mask such as 255.255.255.0 stands for, or 0. */
unsigned netmask_length(struct text mask);

/* The same for "ADDRESS/MASK" or "ADDRESS MASK". Without the slash it may be a machine and the mask
 * of its network, so there the address must be the network's first. */
unsigned masked_network(struct text text, struct text *address);
