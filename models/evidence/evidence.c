#include "models/evidence/evidence.h"

#include "base/arith.h"
#include "base/embedded.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

extern const EmbeddedFile embedded_evidence[];

uint64_t evidence_word(const char *word) {
    uint64_t hash = 0;
    for (; *word; word++)
        hash = (hash ^ (unsigned char)*word) * 0x100000001b3U;
    return hash;
}

static EvidenceCell read_cell(const char *text) {
    if (!isdigit((unsigned char)*text))
        return (EvidenceCell){text, evidence_word(text), NAN, NAN};
    const char *mark = strstr(text, EVIDENCE_RANGE_MARK);
    return (EvidenceCell){text, 0, strtod(text, NULL),
                          strtod(mark ? mark + strlen(EVIDENCE_RANGE_MARK) : text, NULL)};
}

static int64_t count_of(char mark, const char *text, size_t length) {
    int64_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == mark;
    return count;
}

static void read_cells(Evidence *evidence) {
    EvidenceCell *cell = evidence->cells;
    char *line = evidence->text;
    for (int64_t row = -1; row < evidence->row_count; row++) {
        char *field = line;
        line = text_split(line, '\n');
        for (int column = 0; column < evidence->column_count; column++) {
            char *next = text_split(field, ',');
            *cell++ = read_cell(field ? field : "");
            field = next;
        }
    }
}

bool evidence_parse(const char *text, Machine *machine, Error *error) {
    while (*text == '#' && strchr(text, '\n'))
        text = strchr(text, '\n') + 1;
    const int64_t lines = max64(count_of('\n', text, strlen(text)), 1);
    const int64_t columns = count_of(',', text, strcspn(text, "\n")) + 1;
    Evidence *evidence = malloc(sizeof *evidence + (size_t)(lines * columns) * sizeof(EvidenceCell));
    if (!evidence)
        return error_out_of_memory(error);
    *evidence = (Evidence){.text = strdup(text),
                           .hash = evidence_word(text),
                           .row_count = lines - 1,
                           .column_count = (int)columns};
    text_copy(evidence->machine, sizeof evidence->machine, machine->name);
    memcpy(evidence->value, machine->value, sizeof evidence->value);
    read_cells(evidence);
    evidence_free(machine->evidence);
    machine->evidence = evidence;
    return evidence->text || error_out_of_memory(error);
}

int evidence_column(const Evidence *evidence, const char *name) {
    const uint64_t word = evidence_word(name);
    for (int column = 0; column < evidence->column_count; column++)
        if (evidence->cells[column].word == word)
            return column;
    return -1;
}

bool evidence_adopt(Machine *machine, Error *error) {
    for (const EmbeddedFile *file = embedded_evidence; file->name; file++)
        if (strcmp(file->name, machine->name) == 0)
            return evidence_parse(file->text, machine, error);
    return true;
}

void evidence_free(Evidence *evidence) {
    if (evidence)
        free(evidence->text);
    free(evidence);
}
