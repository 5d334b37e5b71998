#include "models/traits.h"

#include "base/text.h"

#include <string.h>

static Trait *add(Traits *traits, const char *name, TraitRole role) {
    traits->count += traits->count < TRAITS_MOST;
    Trait *trait = &traits->of[traits->count - 1];
    *trait = (Trait){name, traits->side, role};
    return trait;
}

void traits_add_word(Traits *traits, const char *name, TraitRole role, const char *prefix, const char *word) {
    char *text = add(traits, name, role)->word;
    if (*prefix)
        text_copy(text, TRAIT_WORD_BYTES, prefix);
    if (*word)
        text_copy(text + strlen(text), TRAIT_WORD_BYTES - strlen(text), word);
}

void traits_add_feature(Traits *traits, const char *name, bool is_present, const char *word) {
    traits_add_word(traits, name, TRAIT_VARIANT, "", is_present ? word : "");
}

void traits_add_size(Traits *traits, const char *name, double size) {
    add(traits, name, TRAIT_SIZE)->size = size;
}
