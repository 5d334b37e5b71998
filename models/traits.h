/* The traits by which runs are sorted into classes, and a result is compared with the classes that were
 * measured. A class is the runs whose words all agree. Sizes only give it ranges. */
#ifndef MODELS_TRAITS_H
#define MODELS_TRAITS_H

#include <stdbool.h>

enum { TRAITS_MOST = 64, TRAIT_WORD_BYTES = 48 };

/* Whether the problem has it, or the way in which the problem is computed. */
typedef enum { TRAIT_OF_PROBLEM, TRAIT_OF_METHOD, TRAIT_SIDE_COUNT } TraitSide;

typedef enum {
    TRAIT_KIND,    /* a word that changes everything. The classes of one kind share their ranges */
    TRAIT_VARIANT, /* any other word */
    TRAIT_SIZE,
} TraitRole;

typedef struct {
    const char *name; /* a constant: a column's heading in a record of evidence */
    TraitSide side;
    TraitRole role;
    char word[TRAIT_WORD_BYTES]; /* as people read it, without commas; "" for a feature that is absent */
    double size;
} Trait;

typedef struct {
    int count;
    TraitSide side; /* of those that are added next */
    Trait of[TRAITS_MOST];
} Traits;

/* The word is `prefix` and `word` together. */
void traits_add_word(Traits *traits, const char *name, TraitRole role, const char *prefix, const char *word);
void traits_add_feature(Traits *traits, const char *name, bool is_present, const char *word);
void traits_add_size(Traits *traits, const char *name, double size);

#endif
