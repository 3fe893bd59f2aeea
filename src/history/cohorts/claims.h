/* Claims of a difference, judged together. Of twenty figures that haven't changed, one would pass
 * its own test; so the chance of 1 in 20 is shared among them all, by Holm's method. A claim that
 * its data could never have settled takes no share (Tarone's rule). */
#pragma once

#include "history/inspection/records.h"

#include <jansson.h>

typedef struct {
    double p, least_p;
    word test;           /* claims that are the very same test share this; or 0 */
    json_t *about;       /* is given `verdict` or `leaning`; it may be NULL */
    const char *verdict; /* if it is true */
    bool always_leans;   /* it is so of the worlds at hand, whatever its p */
    bool prevails;       /* over any other claim about the same thing */
    bool settled;
} claim;
typedef ARRAY(claim) claim_family;

/* Marks what each is about, and frees them. Gives the p that one more claim would have needed. */
double claims_settle(claim_family *family);
