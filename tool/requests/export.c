#include "tool/requests/export.h"

#include "isa/text/parse.h"

#include <stdlib.h>
#include <string.h>

bool export_open(const Request *request, Export *export, Error *error) {
    const Arguments *arguments = &request->arguments;
    const char *name = option_text(arguments, OPTION_EXPORT);
    *export = (Export){request, .picks.machine = request->machine};
    if (!option_needs(arguments, OPTION_EXPORT, OPTION_OUTPUT, error) ||
        !option_needs(arguments, OPTION_OUTPUT, OPTION_EXPORT, error))
        return false;
    if (!name)
        return true;
    export->exporter = exporter_find(name, request->machine, error);
    if (!export->exporter)
        return false;
    request->reply->owes_files = true;
    export->picks.list = calloc(EXPORT_MOST_PROBLEMS, sizeof(Pick));
    export->left_out = json_object();
    return (export->picks.list && export->left_out) || error_out_of_memory(error);
}

void export_close(Export *export) {
    for (int i = 0; i < export->picks.count; i++)
        free(export->picks.list[i].schedules);
    free(export->picks.list);
    free(export->companion.schedules);
    json_decref(export->left_out);
}

/* The problem's pick, which is added without schedules if there is none. NULL past the limit. */
static Pick *pick_for(Picks *picks, const Problem *problem, Error *error) {
    for (Pick *pick = picks->list; pick < picks->list + picks->count; pick++)
        if (problem_equal(&pick->problem, problem))
            return pick;
    if (picks->count == EXPORT_MOST_PROBLEMS) {
        error_set(error, ERROR_INPUT, "--export writes at most %d distinct problems; this workload has more",
                  EXPORT_MOST_PROBLEMS);
        return NULL;
    }
    picks->list[picks->count] = (Pick){*problem};
    return &picks->list[picks->count++];
}

bool export_check_workload(const Export *export, const Workload *workload, Error *error) {
    if (!export->exporter)
        return true;
    Picks trial = {.list = calloc(EXPORT_MOST_PROBLEMS, sizeof(Pick))};
    if (!trial.list)
        return error_out_of_memory(error);
    Error why = {ERROR_REFUSED, "none could be read"};
    bool ok = true;
    for (const Layer *layer = workload->layers; ok && layer < workload->layers + workload->layer_count;
         layer++)
        if (!layer->fault &&
            exporter_takes(export->exporter, &(Job){export->picks.machine, &layer->problem}, &why))
            ok = pick_for(&trial, &layer->problem, error) != NULL;
    free(trial.list);
    return ok &&
           (trial.count > 0 || error_set(error, ERROR_REFUSED, "no layer can be exported: %s", why.message));
}

static bool make_pick(const Result *results, int count, Pick *pick, Error *error) {
    *pick = (Pick){results->problem, calloc((size_t)count, sizeof(Schedule)), count};
    for (int i = 0; pick->schedules && i < count; i++)
        pick->schedules[i] = results[i].schedule;
    return pick->schedules || error_out_of_memory(error);
}

/* The first results that are added for a problem count. */
static bool add_pick(Picks *picks, const Result *results, int count, Error *error) {
    Pick *pick = pick_for(picks, &results->problem, error);
    return pick && (pick->count > 0 || make_pick(results, count, pick, error));
}

/* The pinned keys may leave the companion nothing. */
static bool add_companion(Export *export, const Job *job, const TuneOptions *options, Error *error) {
    Tuning *tuning = malloc(sizeof *tuning);
    if (!tuning)
        return error_out_of_memory(error);
    Error why;
    bool ok = true;
    if (tune(job, options, tuning, &why)) {
        ok = make_pick(tuning->top, tuning->top_count, &export->companion, error);
        export->picks.companion = &export->companion;
    } else if (why.kind != ERROR_REFUSED) {
        ok = error_set(error, why.kind, "%s", why.message);
    }
    free(tuning);
    return ok;
}

bool export_add_tuning(Export *export, const Tuning *tuning, TuneOptions options, Error *error) {
    if (!export->exporter)
        return true;
    const Job job = {export->picks.machine, &tuning->top[0].problem};
    options.exporter = export->exporter->companion;
    options.confirm = false;
    return add_pick(&export->picks, tuning->top, tuning->top_count, error) &&
           (!options.exporter || !options.exporter->takes(&job, NULL) ||
            add_companion(export, &job, &options, error));
}

bool export_add_layer(Export *export, const Outcome *outcome, Error *error) {
    if (!export->exporter)
        return true;
    Error why = {ERROR_REFUSED, "it has no result"};
    Text problem = {0};
    if (!problem_has_sizes(outcome->problem)) {
        text_printf(&problem, "rows that could not be read");
    } else if (exporter_takes(export->exporter, &(Job){export->picks.machine, outcome->problem}, &why) &&
               outcome->result) {
        return add_pick(&export->picks, outcome->result, 1, error);
    } else {
        problem_format(outcome->problem, &problem);
    }
    const bool ok = !problem.failed && json_object_set_new(export->left_out, text_string(&problem),
                                                           json_string(why.message)) == 0;
    text_free(&problem);
    return ok || error_out_of_memory(error);
}

static void tell_what_is_left_out(const Export *export, Text *source) {
    const size_t count = json_object_size(export->left_out);
    const char *problem = NULL;
    const json_t *why = NULL;
    if (count == 0)
        return;
    json_object_foreach(export->left_out, problem, why) {
        text_printf(source, "%s Left out: %s (%s)\n", export->exporter->comment, problem,
                    json_string_value(why));
    }
    warnings_emit(
        &export->request->reply->warnings,
        "the export has %d of the workload's %zu distinct problems; its first lines list the others",
        export->picks.count, (size_t) export->picks.count + count);
}

static bool deliver(const Export *export, const Text *source, Error *error) {
    Reply *reply = export->request->reply;
    const char *path = option_text(&export->request->arguments, OPTION_OUTPUT);
    if (strcmp(path, "-") == 0)
        reply_silence(reply);
    return (!source->failed || error_out_of_memory(error)) && reply_write(reply, path, source, error);
}

/* The file names each problem, and each distinct reason earns one warning. */
static void tell_what_falls_short(const Export *export, Text *source) {
    const Exporter *exporter = export->exporter;
    for (int i = 0; i < export->picks.count && exporter->is_faithful; i++) {
        const Problem *problem = &export->picks.list[i].problem;
        Error why;
        if (exporter->is_faithful(problem, &why))
            continue;
        if (!strstr(text_string(source), why.message))
            warnings_emit(&export->request->reply->warnings, "%s", why.message);
        text_printf(source, "%s Caution: ", exporter->comment);
        problem_format(problem, source);
        text_printf(source, " (%s)\n", why.message);
    }
}

bool export_write(const Export *export, Error *error) {
    if (!export->exporter)
        return true;
    if (export->picks.count == 0)
        return error_set(error, ERROR_REFUSED, "no layer has a schedule that --export %s can express",
                         export->exporter->name);
    Text source = {0};
    tell_what_is_left_out(export, &source);
    tell_what_falls_short(export, &source);
    const bool ok =
        exporter_write(export->exporter, &export->picks, &source, error) && deliver(export, &source, error);
    text_free(&source);
    return ok;
}

bool export_write_trace(const Export *export, const Trace *trace, const char *path, Error *error) {
    if (!export->exporter)
        return true;
    Text source = {0};
    const bool ok = export->exporter->write_trace(export->picks.machine, trace, &source, error)
                        ? deliver(export, &source, error)
                        : trace_locate(trace, path, error);
    text_free(&source);
    return ok;
}
