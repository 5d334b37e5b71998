#include "tool/requests/run.h"

#include "studies/cases/library.h"
#include "tool/requests/frame/results.h"
#include "tool/requests/frame/whole.h"
#include "tool/requests/totals.h"

typedef struct {
    const Request *request;
    const Cases *cases;
    CaseLog log;
    Basis basis;
    json_t *row; /* the last one in CSV */
} Listing;

static json_t *make_row(Listing *listing, const Outcome *outcome) {
    const Request *request = listing->request;
    if (request->reply->format != FORMAT_CSV)
        return case_record(request, outcome);
    listing->row = record_next_row(listing->row, &request->provenance, outcome);
    return json_incref(listing->row);
}

static bool add_case(void *context, int64_t index, const Outcome *outcome, Error *error) {
    Listing *listing = context;
    const Request *request = listing->request;
    case_log_add(&listing->log, listing->cases, index, outcome);
    pictures_add_layer(request->pictures, outcome->name, listing->cases->workload.layers[index].count,
                       outcome->result, outcome->status);
    json_t *row = make_row(listing, outcome);
    basis_add_row(&listing->basis, row);
    return reply_row(request->reply, row, error);
}

static bool list_cases(const Request *request, const Cases *cases, Error *error) {
    Listing listing = {request, cases};
    const bool ok =
        cases_run(cases, request->machine, &request->sim, request->jobs, add_case, &listing, error);
    json_decref(listing.row);
    if (!ok)
        return false;
    caption_unaligned(request, &listing.log);
    basis_tell(request, &listing.basis);
    if (option_given(&request->arguments, OPTION_WORKLOAD))
        whole_check_memory(request, &cases->workload, NULL);
    return reply_list(request->reply) && case_log_conclude(request, &listing.log);
}

/* No one schedule suits all of a model's layers, so it runs on the library unless one is given. */
static bool run_cases(Request *request, const char *source, Error *error) {
    Cases cases;
    bool ok = option_given(&request->arguments, OPTION_WORKLOAD)
                  ? request_workload(request, &cases, error)
                  : request_cases(request, source, &cases, error);
    const bool is_model = cases.workload.served != NULL;
    cases.defaults.asks_for_library |= is_model && !option_given(&request->arguments, OPTION_SCHEDULE);
    ok = ok && (is_model ? answer_totals(request, &cases, NULL, &(Export){0}, error)
                         : list_cases(request, &cases, error));
    cases_free(&cases);
    return ok;
}

bool run_problem(const Request *request, const Problem *problem, const Schedule *schedule, Error *error) {
    SimOptions options = request->sim;
    options.timeline = pictures_timeline(request->pictures);
    Result result;
    return library_evaluate(&(Job){request->machine, problem}, schedule, &options, request->jobs, &result,
                            error) &&
           answer_result(request, &result, schedule, NULL, error);
}

static bool run_run(Request *request, Error *error) {
    const Option table = option_given(&request->arguments, OPTION_CASES) ? OPTION_CASES : OPTION_WORKLOAD;
    const char *source = option_text(&request->arguments, table);
    const OptionSet rivals = OPTIONS_SUBJECT | OPT(TIMELINE) | (table == OPTION_CASES ? OPT(WORKLOAD) : 0);
    if (source)
        return option_excludes(&request->arguments, table, rivals, error) &&
               run_cases(request, source, error);
    Problem problem;
    Schedule schedule;
    return request_problem(request, &problem, error) && request_schedule(request, &schedule, error) &&
           run_problem(request, &problem, &schedule, error);
}

const Command run_command = {
    .about.name = "run",
    .about.summary = "Simulate one schedule, or a table of cases",
    .about.usage = "--machine M ((--gemm MxNxK | --conv SIZES | ...) [--schedule S] | --cases FILE.csv)",
    .about.details =
        "`tilesim machines M --keys` lists the schedule keys. With --cases, the other options fill in "
        "what a row leaves out, and a bad row does not stop the rest. The CSV output is a baseline for "
        "`tilesim check`.",
    .about.examples =
        "tilesim run --machine mt3000 --gemm 4096x4096x4096 --dtype fp64 --schedule scheme=regular\n"
        "tilesim run --machine h100 --gemm 4096x4096x4096 --dtype bf16 --set dram.gb_per_s=2000\n"
        "tilesim run --machine h100 --cases bert-large --format csv > baseline.csv\n"
        "tilesim run --machine h100 --workload llama3-8b --phase decode --tokens 4096 --batch 8\n",
    .options = OPTIONS_MACHINE | OPTIONS_PROBLEM | OPT(SCHEDULE) | OPT(CASES) | OPT(WORKLOAD) | OPTIONS_STEP |
               OPT(FORMAT) | OPT(EXPLAIN) | OPTIONS_SIMULATION | OPTIONS_PICTURES | OPT(TIMELINE),
    .required = OPT(MACHINE),
    .answer = run_run,
};
