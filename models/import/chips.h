/* What is known of each GPU architecture, and no dump tells. */
#ifndef MODELS_IMPORT_CHIPS_H
#define MODELS_IMPORT_CHIPS_H

#include "models/import/dump.h"

typedef struct {
    const char *prefix; /* of a Card's architecture */
    const char *base;   /* the nearest built-in machine */
    bool same_uncore;   /* its L2 is the base's, however many cores are enabled */
    /* Where it differs from the base, as "key=value,key=value", or NULL: */
    const char *published, *guessed;
    const char *caveat;     /* for a chip that the model fits badly, or NULL */
    const char *only_named; /* a part of the card's name, or NULL for any card */
} Architecture;

/* Never NULL: an unknown architecture gets a caveat. */
const Architecture *architecture_of(const Card *card);

#endif
