/* Picks as one Python module: tables of them, the kernels of templates/, and a list of triton.Config. */
#include "base/arith.h"
#include "base/embedded.h"
#include "tuner/export/triton/configs.h"
#include "tuner/export/triton/rules.h"
#include "workloads/parts.h"
#include "workloads/variant.h"

#include <inttypes.h>
#include <string.h>

#define EXPORTED_MARK "# ---- exported ----\n"

extern const EmbeddedFile embedded_triton[];

static void write_template(const char *name, Text *text) {
    text_printf(text, "%s",
                strstr(embedded_text(embedded_triton, name), EXPORTED_MARK) + strlen(EXPORTED_MARK));
}

/* ---- The tables ---- */

static void write_above(const char *field, int64_t value, int64_t usual, Text *text) {
    if (value > usual)
        text_printf(text, ", %s=%" PRId64, field, value);
}

static void write_if(const char *field, bool holds, Text *text) {
    if (holds)
        text_printf(text, ", %s", field);
}

static void write_schedule(const Job *job, const Schedule *schedule, Text *text) {
    const int64_t *value = schedule->value;
    const bool is_product = job->problem->kind == PROBLEM_PRODUCT;
    text_printf(text, "        Schedule(tile_m=%" PRId64 ", tile_n=%" PRId64, value[GPU_TILE_M],
                value[GPU_TILE_N]);
    write_above("tile_k", value[GPU_TILE_K], 0, text);
    text_printf(text, ", warps=%" PRId64 ", stages=%" PRId64, value[GPU_WARPS], triton_stages(job, schedule));
    write_above("group_m", value[GPU_GROUP_M], 1, text);
    write_above("split_k", value[GPU_SPLIT_K], 1, text);
    write_if("reduction=\"workspace\"", value[GPU_REDUCTION] == GPU_REDUCE_WORKSPACE, text);
    write_if("copy=\"tma\"", value[GPU_COPY] == GPU_COPY_TMA, text);
    write_above("persistent", is_product ? value[GPU_PERSISTENT] : 0, 0, text);
    write_above("c_pieces", is_product ? gpu_block(job, schedule).c_pieces : 0, 1, text);
    write_above("pack_heads", value[GPU_PACK_HEADS], 1, text);
    write_if("reverse=True", value[GPU_REVERSE] == 1, text);
    write_above("mfma_rows", triton_mfma_rows(schedule), 0, text);
    text_printf(text, "),\n");
}

static void write_gemm(const Problem *problem, Text *text) {
    text_printf(text,
                "Gemm(m=%" PRId64 ", n=%" PRId64 ", k=%" PRId64
                ", dtype=\"%s\", out_dtype=\"%s\", layout=\"%s\"",
                problem->m, problem->n, problem->k, dtype_name(problem->dtype),
                dtype_name(dtype_stored(problem->out_dtype)), problem_layout_name(problem));
    write_above("batch", problem->batch, 1, text);
    if (problem_widens_b(problem))
        text_printf(text, ", b_dtype=\"%s\"", dtype_name(problem->b_dtype));
    write_if("alpha=True", problem->has_alpha, text);
    write_if("beta=True", problem->beta, text);
    if (problem->epilogue) {
        text_printf(text, ", epilogue=\"");
        variant_format_epilogue(problem, text);
        text_printf(text, "\"");
    }
    for (int i = 0, at = 0; i < problem->groups.count; i++)
        text_printf(text, "%s%" PRId64 ",", i == 0 ? ", groups=(" : " ", groups_next(&problem->groups, &at));
    text_printf(text, problem->groups.count > 0 ? "))" : ")");
}

static void write_attention(const Problem *problem, Text *text) {
    const Attention *of = &problem->attention;
    text_printf(text,
                "Attention(b=%" PRId64 ", heads=%" PRId64 ", kv_heads=%" PRId64 ", q=%" PRId64 ", kv=%" PRId64
                ", d=%" PRId64 ", dtype=\"%s\"",
                of->b, of->heads, of->kv_heads, of->q, of->kv, of->d, dtype_name(problem->dtype));
    write_if("causal=True", of->causal, text);
    write_above("window", of->window, 0, text);
    text_printf(text, ")");
}

static bool has_kernel(const Pick *pick, ProblemKind kind) {
    return pick->problem.kind == kind && !triton_lacks_kernel(&pick->problem);
}

static bool any_has_kernel(const Picks *picks, ProblemKind kind) {
    for (const Pick *pick = picks->list; pick < picks->list + picks->count; pick++)
        if (has_kernel(pick, kind))
            return true;
    return false;
}

static void write_table(const Picks *picks, ProblemKind kind, Text *text) {
    text_printf(text, "%s, list[Schedule]] = {\n",
                kind == PROBLEM_PRODUCT ? "GEMMS: dict[Gemm" : "ATTENTIONS: dict[Attention");
    for (const Pick *pick = picks->list; pick < picks->list + picks->count; pick++) {
        if (!has_kernel(pick, kind))
            continue;
        text_printf(text, "    ");
        (kind == PROBLEM_PRODUCT ? write_gemm : write_attention)(&pick->problem, text);
        text_printf(text, ": [\n");
        for (int i = 0; i < pick->count; i++)
            write_schedule(&(Job){picks->machine, &pick->problem}, &pick->schedules[i], text);
        text_printf(text, "    ],\n");
    }
    text_printf(text, "}\n");
}

static bool write_module(const Picks *picks, Text *text, Error *error) {
    (void)error;
    const bool has_gemms = any_has_kernel(picks, PROBLEM_PRODUCT),
               has_attention = any_has_kernel(picks, PROBLEM_ATTENTION);
    if (!has_gemms && !has_attention) {
        text_printf(text, "import triton\n");
        triton_write_configs(picks, text);
        return true;
    }
    text_printf(text,
                "\"\"\"Triton kernels, with schedules chosen by tilesim. They need PyTorch, and Triton 3.6 "
                "or later.\n\n"
                "Import %s, for any sizes. Run this file to check and time every schedule.\n\"\"\"\n",
                !has_attention ? "`matmul`"
                : has_gemms    ? "`matmul` and `attention`"
                               : "`attention`");
    write_template("common", text);
    text_printf(text, "\n\n# The schedules of each problem, best first.\n");
    write_table(picks, PROBLEM_PRODUCT, text);
    write_table(picks, PROBLEM_ATTENTION, text);
    triton_write_configs(picks, text);
    if (has_gemms)
        write_template("gemm", text);
    if (has_attention)
        write_template("attention", text);
    write_template("self_test", text);
    return true;
}

static const Exporter configs_only = {"triton", .takes = triton_takes_config, &triton_config_constraint,
                                      triton_offer};

const Exporter triton_exporter = {"triton",
                                  "#",
                                  triton_serves,
                                  triton_takes,
                                  &triton_constraint,
                                  triton_offer,
                                  write_module,
                                  .is_faithful = triton_is_faithful,
                                  .companion = &configs_only};
