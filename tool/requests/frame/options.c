#include "tool/requests/frame/options.h"

#include "studies/cases/record.h"

#include <string.h>

/* In the order of Format. */
static const char *const formats[] = {"text", "json", "csv", "yaml", NULL};

// clang-format off
#define SWITCH(name, help) {{name, "", 0, 0, 0, help}, NULL}
#define TEXT(name, placeholder, help) {{name, "", 0, 0, 0, help}, placeholder}
#define TEXTS(name, placeholder, help) {{name, "", 0, 0, 0, help}, placeholder, true}
#define WHOLE(name, least, most, help) {{name, "", least, most, KEY_WHOLE, help}, "N"}
#define REAL(name, placeholder, unit, least, most, help) {{name, unit, least, most, 0, help}, placeholder}
#define WORD(name, placeholder, words, help) {{name, "", 0, 0, 0, help, words}, placeholder}

static const OptionRow rows[OPTION_COUNT] = {
    [OPTION_MACHINE] = TEXT("--machine", "M", "a built-in name (see `tilesim machines`) or a YAML file"),
    [OPTION_SET] = TEXTS("--set", "KEY=VALUE", "overrides a key of the machine"),
    [OPTION_GEMM] = TEXT("--gemm", "MxNxK", "C[M,N] = A[M,K] * B[K,N], row-major"),
    [OPTION_CONV] = TEXT("--conv", "SIZES", "n=,c=,h=,w=,k=,r=,s=[,stride=,pad=,dilation=,groups=]"),
    [OPTION_TILE] = TEXT("--tile", "MxNxK", "the micro-kernel's tile"),
    [OPTION_BATCH] = TEXT("--batch", "B", "independent products (default 1)"),
    [OPTION_DTYPE] = TEXT("--dtype", "T", "fp64, fp32 (default), tf32, fp16, bf16 or int8"),
    [OPTION_OUT_DTYPE] = TEXT("--out-dtype", "T", "the type of C (default: the input's; int32 for int8)"),
    [OPTION_LAYOUT] = TEXT("--layout", "L", "nn (default), nt, tn or tt; t is an operand stored transposed"),
    [OPTION_BETA] = TEXT("--beta", "0|1", "1 adds to C, 0 (default) overwrites it"),
    [OPTION_CASES] = TEXT("--cases", "FILE.csv", "a table with a problem and a schedule in each row"),
    [OPTION_WORKLOAD] = TEXT("--workload", "FILE|NAME", "a list of layers, or a built-in suite"),
    [OPTION_SCHEDULE] = TEXT("--schedule", "S", "key=value,key=value; keys left out get sensible values"),
    [OPTION_FIX] = TEXTS("--fix", "KEY=VALUE", "pins a schedule key during the search"),
    [OPTION_TOP] = WHOLE("--top", 1, TUNE_MOST_TOP, "how many schedules to list (default 5)"),
    [OPTION_EXHAUSTIVE] = SWITCH("--exhaustive", "simulates every legal schedule"),
    [OPTION_TIME_LIMIT] = REAL("--time-limit", "SECONDS", "s", 0.001, 1e7, "stops with the best found by then"),
    [OPTION_EXPORT] = TEXT("--export", "triton|hthreads", "writes the result as source code to --output"),
    [OPTION_MAX_ERROR] = REAL("--max-error", "PERCENT", "%", 0, 1e6, "fails if the mean error is larger"),
    [OPTION_FIT] = TEXTS("--fit", "KEY,KEY", "the machine keys to fit; KEY=LOW:HIGH bounds one"),
    [OPTION_HOLDOUT] = REAL("--holdout", "PERCENT", "%", 0, 90, "the shapes kept out of the fit (default 25)"),
    [OPTION_ROWS] = WHOLE("--rows", 1, 1e9, "fits to a sample of this many rows (default: all)"),
    [OPTION_BUDGET] = WHOLE("--budget", 1, 1e6, "about how many times the rows may be simulated"),
    [OPTION_DEVICE] = WHOLE("--device", 0, 1023, "which accelerator of the dump to take, from 0"),
    [OPTION_VARY] = TEXTS("--vary", "KEY=VALUES", "a list (20,30,45) or a range (20:60:10, 128KiB:2MiB:x2)"),
    [OPTION_SENSITIVITY] = SWITCH("--sensitivity", "ranks the machine's keys by how far each moves the result"),
    [OPTION_STORE] = TEXT("--store", "FILE.db", "keeps finished points, so that a sweep can resume"),
    [OPTION_RETUNE] = SWITCH("--retune", "searches again instead of running the stored schedules"),
    [OPTION_UPDATE] = SWITCH("--update", "rewrites the baseline, or the machine file, with today's results"),
    [OPTION_TOLERANCE] = REAL("--tolerance", "PERCENT", "%", 0, 1e6, "the drift that is allowed (default 0.5)"),
    [OPTION_JUNIT] = TEXT("--junit", "FILE", "writes the outcome as JUnit XML"),
    [OPTION_KEYS] = SWITCH("--keys", "lists the machine and schedule keys with unit, range and meaning"),
    [OPTION_OUTPUT] = TEXT("--output", "FILE", "the file to write; - is standard output"),
    [OPTION_FORMAT] = WORD("--format", "text|json|csv", formats, "the form of the results (default text)"),
    [OPTION_ENGINE] = WORD("--engine", "native|simgrid", engine_names, "the simulation engine (default native)"),
    [OPTION_EXACT] = SWITCH("--exact", "turns folding off: simulates every core and every iteration"),
    [OPTION_JOBS] = WHOLE("--jobs", 1, 4096, "threads to use (default: one a processor)"),
    [OPTION_PLOT] = TEXT("--plot", "FILE.svg|png|pdf", "draws a plot with gnuplot"),
    [OPTION_PLOT_KIND] = TEXT("--plot-kind", "NAME", "which of the command's plots to draw"),
    [OPTION_KEEP_PLOT_DATA] = SWITCH("--keep-plot-data", "keeps the plot's data and script beside it"),
    [OPTION_REPORT] = TEXT("--report", "FILE.html", "writes one self-contained page with figures and plots"),
    [OPTION_TIMELINE] = TEXT("--timeline", "FILE.json", "writes a Chrome trace for Perfetto"),
};
// clang-format on

const OptionRow *option_row(Option option) {
    return &rows[option];
}

static bool is_in(OptionSet set, int option) {
    return (set >> option & 1U) != 0;
}

static bool find_option(const char *command, OptionSet allowed, const char *name, Option *option,
                        Error *error) {
    const char *names[OPTION_COUNT];
    int count = 0;
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (strcmp(rows[i].key.name, name) == 0) {
            *option = (Option)i;
            return is_in(allowed, i) ||
                   error_set(error, ERROR_INPUT, "%s does not apply to %s; see `tilesim %s --help`", name,
                             command, command);
        }
        if (is_in(allowed, i))
            names[count++] = rows[i].key.name;
    }
    return text_unknown_name(error, "option", name, names, count);
}

static bool add_option(Arguments *arguments, Option option, const char *text, Error *error) {
    const OptionRow *row = &rows[option];
    if (row->placeholder && (!text || !*text))
        return error_set(error, ERROR_INPUT, "%s needs a value: %s %s", row->key.name, row->key.name,
                         row->placeholder);
    if (!row->placeholder && text)
        return error_set(error, ERROR_INPUT, "%s takes no value", row->key.name);
    if (row->placeholder && !row->repeats && is_in(arguments->given, option))
        return error_set(error, ERROR_INPUT, "%s is given twice", row->key.name);
    if (arguments->count == MOST_ARGUMENTS)
        return error_set(error, ERROR_INPUT, "more than the limit of %d options", MOST_ARGUMENTS);
    double number = 0;
    if ((row->key.words || row->key.most > 0) && !key_parse(&row->key, text, &number, error))
        return false;
    arguments->given |= (OptionSet)1 << option;
    arguments->list[arguments->count].option = option;
    arguments->list[arguments->count].text = text ? text : "";
    arguments->list[arguments->count++].number = number;
    return true;
}

bool arguments_parse(const char *command, OptionSet allowed, int count, char *const *words,
                     Arguments *arguments, Error *error) {
    *arguments = (Arguments){0};
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        if (!options_ended && strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (options_ended || word[0] != '-' || !word[1]) {
            if (arguments->operand)
                return error_set(error, ERROR_INPUT, "unexpected '%.200s' after '%.200s'", word,
                                 arguments->operand);
            arguments->operand = word;
        } else {
            const size_t length = strcspn(word, "=");
            char name[KEY_TEXT_BYTES];
            text_copy(name, length < sizeof name ? length + 1 : sizeof name, word);
            Option option = OPTION_COUNT;
            if (!find_option(command, allowed, name, &option, error))
                return false;
            const char *text = word[length] ? word + length + 1 : NULL;
            if (!text && rows[option].placeholder && i + 1 < count && strncmp(words[i + 1], "--", 2) != 0)
                text = words[++i];
            if (!add_option(arguments, option, text, error))
                return false;
        }
    }
    return true;
}

bool option_given(const Arguments *arguments, Option option) {
    return is_in(arguments->given, option);
}

const char *option_text_at(const Arguments *arguments, Option option, int index) {
    for (int i = 0; i < arguments->count; i++)
        if (arguments->list[i].option == option && index-- == 0)
            return arguments->list[i].text;
    return NULL;
}

const char *option_text(const Arguments *arguments, Option option) {
    return option_text_at(arguments, option, 0);
}

double option_number(const Arguments *arguments, Option option, double otherwise) {
    for (int i = 0; i < arguments->count; i++)
        if (arguments->list[i].option == option)
            return arguments->list[i].number;
    return otherwise;
}

bool option_excludes(const Arguments *arguments, Option option, OptionSet others, Error *error) {
    for (int i = 0; i < OPTION_COUNT && option_given(arguments, option); i++)
        if (is_in(arguments->given & others, i))
            return error_set(error, ERROR_INPUT, "%s cannot be used with %s", rows[i].key.name,
                             rows[option].key.name);
    return true;
}

bool option_needs(const Arguments *arguments, Option option, Option other, Error *error) {
    return !option_given(arguments, option) || option_given(arguments, other) ||
           error_set(error, ERROR_INPUT, "%s needs %s %s", rows[option].key.name, rows[other].key.name,
                     rows[other].placeholder ? rows[other].placeholder : "too");
}
