#include "studies/check/check.h"
#include "tool/requests/frame/results.h"

#include <math.h>

#define DEFAULT_TOLERANCE_PERCENT 0.5

enum { MOST_LISTED_CHANGES = 10 };

static json_t *record_checked(const Check *check, int64_t index) {
    const CheckedRow *row = &check->rows[index];
    const Layer *layer = &check->baseline.layers[index];
    Text problem = {0}, changed = {0};
    if (!layer->fault)
        describe_problem(&layer->problem, &problem);
    text_printf(&changed, "%s%s%s", row->machine_changed ? " machine" : "",
                row->model_changed ? " model" : "", row->schedule_changed ? " schedule" : "");
    json_t *record = json_pack(
        "{sI so so so ss so so so so so so so so so so}", "line",
        (json_int_t)check->baseline.table.rows[index].line, "name", record_string(layer->name), "machine",
        record_string(check_machine_name(check, index)), "problem", record_string(text_string(&problem)),
        "verdict", check_verdict_name(row->verdict), "baseline_cycles", record_number(row->was_cycles),
        "cycles", record_number(row->cycles), "baseline_time_us", record_number(row->was_time_us), "time_us",
        record_number(row->time_us), "drift_percent", record_number(row->drift_percent), "changed",
        record_string(changed.length ? changed.data + 1 : NULL), "failure", record_string(row->failure),
        "drifting", record_string(row->drifting), "changed_keys", record_string(row->changed_keys),
        "moved_causes", record_string(row->moved_causes));
    text_free(&problem);
    text_free(&changed);
    return record;
}

static void add_to_pictures(Pictures *pictures, const Check *check) {
    pictures_label_comparison(pictures, "baseline (cycles)", "now (cycles)");
    for (const CheckedRow *row = check->rows; row < check->rows + check->baseline.layer_count; row++)
        if (!isnan(row->was_cycles) && !isnan(row->cycles))
            pictures_add_comparison(pictures, check_verdict_name(row->verdict), row->was_cycles, row->cycles);
    pictures_add_answer(pictures, "Cases within the tolerance: %s. Drifted: %s. Failed: %s.",
                        FIGURE(STYLE_COUNT, check->counts[CHECK_SAME]),
                        FIGURE(STYLE_COUNT, check->counts[CHECK_DRIFTED]),
                        FIGURE(STYLE_COUNT, check->counts[CHECK_FAILED]));
    pictures_add_figure(pictures, "Cases", "%s", FIGURE(STYLE_COUNT, check->baseline.layer_count));
    pictures_add_figure(pictures, "Drifted", "%s", FIGURE(STYLE_COUNT, check->counts[CHECK_DRIFTED]));
}

/* Each machine's changes once, whether or not a row drifted: a schedule that is held may not use what was
 * added. */
static json_t *list_changes(const Check *check) {
    json_t *changes = json_object();
    for (int64_t row = 0;
         row < check->baseline.layer_count && json_object_size(changes) < MOST_LISTED_CHANGES; row++)
        if (check->rows[row].changed_keys) {
            Text line = {0};
            text_printf(&line, "%s: %s", check_machine_name(check, row), check->rows[row].changed_keys);
            json_object_set_new(changes, text_string(&line), caption_text(text_string(&line)));
            text_free(&line);
        }
    return changes;
}

static bool list_rows(Reply *reply, const Check *check, Error *error) {
    double largest_percent = 0;
    for (int64_t row = 0; row < check->baseline.layer_count; row++) {
        const CheckVerdict verdict = check->rows[row].verdict;
        const bool needs_a_look = verdict == CHECK_DRIFTED || verdict == CHECK_FAILED;
        largest_percent = fmax(largest_percent, fabs(check->rows[row].drift_percent));
        if ((needs_a_look || reply->format != FORMAT_TEXT) &&
            !reply_row(reply, record_checked(check, row), error))
            return false;
    }
    reply_caption(reply,
                  json_pack("{sI sI sI sf so so}", "same", (json_int_t)check->counts[CHECK_SAME], "checked",
                            (json_int_t)(check->baseline.layer_count - check->counts[CHECK_SKIPPED]),
                            "skipped", (json_int_t)check->counts[CHECK_SKIPPED], "tolerance_percent",
                            check->options.tolerance_percent, "largest_percent",
                            record_number(largest_percent), "changes", list_changes(check)));
    return reply_list(reply);
}

static bool write_junit(const Request *request, const Check *check, Error *error) {
    const char *path = option_text(&request->arguments, OPTION_JUNIT);
    if (!path)
        return true;
    Text xml = {0};
    check_write_junit(check, &xml);
    const bool written = reply_write(request->reply, path, &xml, error);
    text_free(&xml);
    return written;
}

static bool update_baseline(Request *request, const Check *check, Error *error) {
    const char *path = request->arguments.operand;
    if (check->counts[CHECK_FAILED] > 0)
        return reply_object(request->reply, "%s was left as it is, since not every case has a result", path);
    Text csv = {0};
    const bool written =
        check_write_baseline(check, &csv, error) && reply_write(request->reply, path, &csv, error);
    text_free(&csv);
    if (written)
        reply_remark(request->reply, "updated %s", path);
    return written;
}

static bool conclude(Request *request, const Check *check, Error *error) {
    if (option_given(&request->arguments, OPTION_UPDATE))
        return update_baseline(request, check, error);
    if (check->counts[CHECK_FAILED] > 0)
        return reply_object(request->reply, "cases without a result: %s",
                            FIGURE(STYLE_COUNT, check->counts[CHECK_FAILED]));
    return check->counts[CHECK_DRIFTED] == 0 ||
           reply_object(request->reply, "cases that drifted: %s; if that is intended, add --update",
                        FIGURE(STYLE_COUNT, check->counts[CHECK_DRIFTED]));
}

/* The files come first, and the rows follow even if one cannot be written. */
static bool answer_check(Request *request, const Check *check, Error *error) {
    add_to_pictures(request->pictures, check);
    const bool written = write_junit(request, check, error) && conclude(request, check, error) &&
                         request_write_pictures(request, error);
    return list_rows(request->reply, check, written ? error : NULL) && written;
}

static bool run_check(Request *request, Error *error) {
    const Arguments *arguments = &request->arguments;
    Check check = {
        .options =
            {
                .machine = option_text(arguments, OPTION_MACHINE),
                .overrides = request->provenance.overrides,
                .engine = option_given(arguments, OPTION_ENGINE) ? &request->sim.engine : NULL,
                .exact = request->sim.exact,
                .platform = request->platform.path ? &request->platform : NULL,
                .sustained = option_given(arguments, OPTION_SUSTAINED),
                .retune = option_given(arguments, OPTION_RETUNE),
                .tolerance_percent = option_number(arguments, OPTION_TOLERANCE, DEFAULT_TOLERANCE_PERCENT),
                .jobs = request->jobs,
                .monitor = &request->reply->monitor,
                .warnings = &request->reply->warnings,
                .decoding = {request->decoding.encoding, &request->reply->warnings,
                             option_given(arguments, OPTION_UPDATE)},
            },
        .has_warned = request->machine && machine_warn_of_retired(request->machine, NULL, NULL)};
    const bool done = check_run(arguments->operand, &check, error) && answer_check(request, &check, error);
    check_free(&check);
    return done;
}

const Command check_command = {
    .about.name = "check",
    .about.summary = "Rerun a baseline, and fail if a result has drifted",
    .about.usage = "BASELINE.csv [--retune] [--update] [--tolerance PERCENT] [--junit FILE]",
    .about.details =
        "A baseline is the CSV output of run, tune or sweep. Each row names its machine, overrides "
        "and engine; "
        "--machine, --set and --engine go on top of those. Drift either way, of the cycles, the "
        "time or the energy, fails.",
    .about.examples = "tilesim check tests/baselines/mt3000.csv --junit check.xml\n",
    .about.operand_key = "baseline",
    .options = OPTIONS_MACHINE | OPT(RETUNE) | OPT(UPDATE) | OPT(TOLERANCE) | OPT(JUNIT) | OPT(FORMAT) |
               OPTIONS_SIMULATION | OPTIONS_PICTURES,
    .operand = "BASELINE.csv",
    .answer = run_check,
};
