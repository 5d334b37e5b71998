/* A trust-region Gauss-Newton method in the logarithms of the unknowns.
 *
 * A round takes the residuals' slopes by differences, wide enough to step over whole-cycle rounding. NLopt
 * then minimises the loss of that linear model within the bounds and the trust region, which costs no
 * simulation. Each trial step also corrects the slopes (Broyden's update), so a round yields several steps.
 */
#include "studies/calibrate/fit.h"

#include "base/arith.h"

#include <math.h>
#include <nlopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOSS_KNEE 0.03       /* residuals past this count by their size and not by its square */
#define LOSS_IMPOSSIBLE 1.0  /* as an error of 100% */
#define LOSS_NEGLIGIBLE 1e-9 /* errors of 0.001% */
/* Moving an unknown by a factor e must cut the loss by this share, so that loose unknowns do not wander. */
#define ANCHOR 0.002
#define LEAST_GAIN 0.004 /* of the loss, in a round */
#define FIRST_RADIUS 0.4
#define MOST_RADIUS 1.5
#define PROBE_EFFECT 0.01 /* on a residual */
#define NARROWEST_PROBE 0.03
#define FIRST_PROBE 0.1
#define WIDEST_PROBE 1.0
#define LEAST_CHANGE 1e-5 /* of a residual, that is more than a cycle's rounding */

enum { STEPS_A_ROUND = 8, MISSES_A_ROUND = 3, IDLE_ROUNDS = 2 };

typedef struct {
    double value[FIT_MOST_UNKNOWNS];
    double *residuals;
    double loss;
} Point;

typedef struct {
    Fit *fit;
    double start[FIT_MOST_UNKNOWNS];
    double shift[FIT_MOST_UNKNOWNS]; /* added before taking the logarithm, so that 0 can be reached */
    Point best, trial;
    double *slopes, *scratch;
    double radius;
} Solver;

static double log_of(const Solver *solver, int i, double value) {
    return log(value + solver->shift[i]);
}

/* The value that a move of `step` from the best point gives, as it would be written in a file. */
static double moved(const Solver *solver, int i, double step) {
    const Unknown *unknown = &solver->fit->unknowns[i];
    if (step == 0)
        return solver->best.value[i];
    const double value = exp(log_of(solver, i, solver->best.value[i]) + step) - solver->shift[i];
    if (value - unknown->least < 1e-6 * solver->shift[i])
        return unknown->least;
    char digits[32];
    snprintf(digits, sizeof digits, "%.4g", value);
    return fmin(fmax(unknown->whole ? round(value) : strtod(digits, NULL), unknown->least), unknown->most);
}

static double step_to(const Solver *solver, int i, double value) {
    return log_of(solver, i, value) - log_of(solver, i, solver->best.value[i]);
}

static double *slopes_of(const Solver *solver, int i) {
    return solver->slopes + i * solver->fit->residual_count;
}

/* The mean pseudo-Huber loss. Fills in its derivative by each residual, unless `derivatives` is NULL. */
static double mean_loss(const double *residuals, int64_t count, double *derivatives) {
    double sum = 0;
    for (int64_t row = 0; row < count; row++) {
        const double residual = residuals[row], size = sqrt(LOSS_KNEE * LOSS_KNEE + residual * residual);
        sum += isnan(residual) ? LOSS_IMPOSSIBLE : size - LOSS_KNEE;
        if (derivatives)
            derivatives[row] = isnan(residual) ? 0 : residual / size / (double)count;
    }
    return sum / (double)count;
}

static bool evaluate(Solver *solver, Point *point, Error *error) {
    Fit *fit = solver->fit;
    fit->evaluations++;
    if (!fit->residuals(fit->context, point->value, point->residuals, error))
        return false;
    double anchor = 1;
    for (int i = 0; i < fit->unknown_count; i++)
        anchor += ANCHOR * pow(log_of(solver, i, point->value[i]) - log_of(solver, i, solver->start[i]), 2);
    point->loss = anchor * mean_loss(point->residuals, fit->residual_count, NULL);
    return true;
}

/* Makes the trial point differ from the best in one unknown. False if that stands at its bound. */
static bool nudge(Solver *solver, int i, double step) {
    const Unknown *unknown = &solver->fit->unknowns[i];
    const double from = solver->best.value[i];
    double to = moved(solver, i, step);
    if (to == from && unknown->whole)
        to = fmin(fmax(from + copysign(1, step), unknown->least), unknown->most);
    memcpy(solver->trial.value, solver->best.value, sizeof solver->best.value);
    solver->trial.value[i] = to;
    return to != from;
}

/* Takes one unknown's slopes over `step`, and says whether any is not 0. */
static bool probe(Solver *solver, int i, double step, bool *felt, Error *error) {
    if (!nudge(solver, i, step))
        return true;
    if (!evaluate(solver, &solver->trial, error))
        return false;
    double *slopes = slopes_of(solver, i);
    const double width = step_to(solver, i, solver->trial.value[i]);
    for (int64_t row = 0; row < solver->fit->residual_count; row++) {
        const double change = solver->trial.residuals[row] - solver->best.residuals[row];
        slopes[row] = isnan(change) ? 0 : change / width;
        *felt |= slopes[row] != 0;
    }
    return true;
}

/* Wide enough for the unknown's effect to stand out of the roughness, going by its last slopes. */
static double probe_width(const Solver *solver, int i) {
    const double *slopes = slopes_of(solver, i);
    double sum = 0, count = 0;
    for (int64_t row = 0; row < solver->fit->residual_count; row++) {
        sum += fabs(slopes[row]);
        count += slopes[row] != 0;
    }
    return sum > 0 ? fmin(fmax(PROBE_EFFECT * count / sum, NARROWEST_PROBE), WIDEST_PROBE / 2) : FIRST_PROBE;
}

/* An unknown that is not felt may sit at a bound, or on a plateau: try the other way, then further off. */
static bool take_slopes(Solver *solver, double sign, Error *error) {
    for (int i = 0; i < solver->fit->unknown_count; i++) {
        const double width = probe_width(solver, i);
        const double steps[] = {width, -fmax(width, 2 * FIRST_PROBE), WIDEST_PROBE, -WIDEST_PROBE};
        bool felt = false;
        for (int attempt = 0; attempt < COUNT_OF(steps) && !felt; attempt++)
            if (!probe(solver, i, sign * steps[attempt], &felt, error))
                return false;
    }
    return true;
}

static void predict(const Solver *solver, const double *steps, double *residuals) {
    const int64_t count = solver->fit->residual_count;
    memcpy(residuals, solver->best.residuals, (size_t)count * sizeof *residuals);
    for (int i = 0; i < solver->fit->unknown_count; i++) {
        const double *slopes = slopes_of(solver, i);
        for (int64_t row = 0; row < count; row++)
            residuals[row] += slopes[row] * steps[i];
    }
}

/* The linear model's loss after `steps`, as a share of the best point's. */
static double model_loss(unsigned count, const double *steps, double *gradient, void *context) {
    const Solver *solver = context;
    predict(solver, steps, solver->scratch);
    const double loss = mean_loss(solver->scratch, solver->fit->residual_count, solver->scratch);
    double anchor = 1, moved[FIT_MOST_UNKNOWNS];
    for (int i = 0; i < (int)count; i++) {
        moved[i] = steps[i] - step_to(solver, i, solver->start[i]);
        anchor += ANCHOR * moved[i] * moved[i];
    }
    for (int i = 0; gradient && i < (int)count; i++) {
        const double *slopes = slopes_of(solver, i);
        double sum = 0;
        for (int64_t row = 0; row < solver->fit->residual_count; row++)
            sum += slopes[row] * solver->scratch[row];
        gradient[i] = (anchor * sum + 2 * ANCHOR * moved[i] * loss) / solver->best.loss;
    }
    return anchor * loss / solver->best.loss;
}

/* NLopt leaves its best point in `steps` even when rounding stops it early. */
static bool minimise_model(Solver *solver, const double *low, const double *high, double *steps) {
    nlopt_opt optimiser = nlopt_create(NLOPT_LD_SLSQP, (unsigned)solver->fit->unknown_count);
    if (!optimiser)
        return false;
    nlopt_set_lower_bounds(optimiser, low);
    nlopt_set_upper_bounds(optimiser, high);
    nlopt_set_min_objective(optimiser, model_loss, solver);
    nlopt_set_ftol_abs(optimiser, 1e-9);
    nlopt_set_maxeval(optimiser, 400);
    double loss = 0;
    const nlopt_result outcome = nlopt_optimize(optimiser, steps, &loss);
    nlopt_destroy(optimiser);
    return outcome != NLOPT_OUT_OF_MEMORY;
}

/* Sets the trial point. Whole unknowns are rounded first, so that the others can make up for it. */
static bool propose(Solver *solver, double *steps, Error *error) {
    const Fit *fit = solver->fit;
    double low[FIT_MOST_UNKNOWNS] = {0}, high[FIT_MOST_UNKNOWNS] = {0};
    for (int i = 0; i < fit->unknown_count; i++) {
        low[i] = fmax(step_to(solver, i, fit->unknowns[i].least), -solver->radius);
        high[i] = fmin(step_to(solver, i, fit->unknowns[i].most), solver->radius);
        steps[i] = 0;
    }
    if (!minimise_model(solver, low, high, steps))
        return error_out_of_memory(error);
    for (int i = 0; i < fit->unknown_count; i++)
        if (fit->unknowns[i].whole)
            steps[i] = low[i] = high[i] = step_to(solver, i, moved(solver, i, steps[i]));
    if (!minimise_model(solver, low, high, steps))
        return error_out_of_memory(error);
    for (int i = 0; i < fit->unknown_count; i++) {
        solver->trial.value[i] = moved(solver, i, fabs(steps[i]) > 1e-6 ? steps[i] : 0);
        steps[i] = step_to(solver, i, solver->trial.value[i]);
    }
    return true;
}

/* Shares each residual's surprise among the slopes that it has, so that slopes of 0 stay 0. */
static void correct_slopes(Solver *solver, const double *steps) {
    const Fit *fit = solver->fit;
    predict(solver, steps, solver->scratch);
    for (int64_t row = 0; row < fit->residual_count; row++) {
        const double surprise = solver->trial.residuals[row] - solver->scratch[row];
        double norm = 1e-4; /* a tiny step shows mostly roughness */
        for (int i = 0; i < fit->unknown_count; i++)
            norm += fabs(slopes_of(solver, i)[row]) * steps[i] * steps[i];
        for (int i = 0; i < fit->unknown_count && !isnan(surprise); i++)
            slopes_of(solver, i)[row] += surprise * fabs(slopes_of(solver, i)[row]) * steps[i] / norm;
    }
}

static bool keep_if_better(Solver *solver) {
    if (!(solver->trial.loss < solver->best.loss))
        return false;
    const Point beaten = solver->best;
    solver->best = solver->trial;
    solver->trial = beaten;
    return true;
}

static bool take_steps(Solver *solver, Error *error) {
    const Fit *fit = solver->fit;
    for (int taken = 0, misses = 0; taken < STEPS_A_ROUND && misses < MISSES_A_ROUND; taken++) {
        if (solver->best.loss <= LOSS_NEGLIGIBLE)
            break;
        double steps[FIT_MOST_UNKNOWNS] = {0}, longest = 0;
        if (!propose(solver, steps, error))
            return false;
        const double promised = 1 - model_loss((unsigned)fit->unknown_count, steps, NULL, solver);
        if (promised < LEAST_GAIN / 10)
            break;
        if (!evaluate(solver, &solver->trial, error))
            return false;
        correct_slopes(solver, steps);
        for (int i = 0; i < fit->unknown_count; i++)
            longest = fmax(longest, fabs(steps[i]));
        const double gained = 1 - solver->trial.loss / solver->best.loss;
        if (gained > 0.6 * promised)
            solver->radius = fmin(fmax(solver->radius, 2 * longest), MOST_RADIUS);
        else if (gained < 0.2 * promised)
            solver->radius = longest / 2.5;
        misses += !keep_if_better(solver);
    }
    return true;
}

/* Two evaluations for each unknown are kept back for `find_plateau`. */
static bool has_budget(const Fit *fit, int evaluations) {
    return fit->evaluations + evaluations + 2 * fit->unknown_count <= fit->most_evaluations;
}

/* A step can strand an unknown on a plateau, where no slope leads back, and roughness can hold a weak one in
 * a dip. So before the fit ends, each one that is not determined is tried around its start and its value. */
static bool look_around(Solver *solver, Error *error) {
    static const struct {
        bool from_start;
        double step;
    } tries[] = {{true, 0},      {true, -0.3},  {true, 0.3},    {true, -0.7}, {true, 0.7},
                 {false, -0.12}, {false, 0.12}, {false, -0.04}, {false, 0.04}};
    const Fit *fit = solver->fit;
    for (int i = 0; i < fit->unknown_count; i++) {
        if (fit->unknowns[i].verdict == FIT_DETERMINED ||
            (fit->unknowns[i].verdict == FIT_NO_EFFECT && solver->best.value[i] == solver->start[i]))
            continue;
        for (int j = 0; j < COUNT_OF(tries) && has_budget(fit, 1) && solver->best.loss > LOSS_NEGLIGIBLE;
             j++) {
            const double origin = tries[j].from_start ? step_to(solver, i, solver->start[i]) : 0;
            if (!nudge(solver, i, origin + tries[j].step))
                continue;
            if (!evaluate(solver, &solver->trial, error))
                return false;
            keep_if_better(solver);
        }
    }
    return true;
}

/* Rounds probe up and down in turn, since a bottleneck may be felt on one side only. */
static bool take_rounds(Solver *solver, Error *error) {
    Fit *fit = solver->fit;
    int idle_rounds = 0;
    for (int round = 0; !fit->converged; round++) {
        if (round > 0 && !has_budget(fit, fit->unknown_count + STEPS_A_ROUND))
            break;
        const double loss_before = solver->best.loss;
        solver->radius = fmax(solver->radius, FIRST_RADIUS / 2);
        if (!take_slopes(solver, round % 2 ? -1 : 1, error))
            return false;
        /* Judged now, since Broyden's updates blur the likenesses between unknowns. */
        fit_judge(fit, solver->slopes, solver->best.residuals);
        if (!take_steps(solver, error))
            return false;
        if (idle_rounds > 0 && !look_around(solver, error))
            return false;
        idle_rounds = solver->best.loss > (1 - LEAST_GAIN) * loss_before ? idle_rounds + 1 : 0;
        fit->converged = idle_rounds == IDLE_ROUNDS || loss_before <= LOSS_NEGLIGIBLE;
    }
    return true;
}

/* Slopes are taken on one side, and reach further until they find an effect. So a rate that no longer limits
 * anything has slopes all the same, and only a look at both sides shows that any larger value would do. */
static bool find_plateau(Solver *solver, int i, Error *error) {
    const Fit *fit = solver->fit;
    for (int side = -1; side <= 1 && fit->unknowns[i].verdict == FIT_DETERMINED; side += 2) {
        if (!nudge(solver, i, side * fit->tolerance))
            continue;
        if (!evaluate(solver, &solver->trial, error))
            return false;
        bool felt = false;
        for (int64_t row = 0; row < fit->residual_count; row++)
            felt |= !isnan(solver->best.residuals[row]) &&
                    !(fabs(solver->trial.residuals[row] - solver->best.residuals[row]) < LEAST_CHANGE);
        if (!felt)
            fit->unknowns[i].verdict = FIT_FLAT;
    }
    return true;
}

/* Adds to the verdict of the slopes what they cannot show. */
static bool conclude(Solver *solver, int i, Error *error) {
    Unknown *unknown = &solver->fit->unknowns[i];
    unknown->value = solver->best.value[i];
    if (unknown->verdict == FIT_NO_EFFECT && unknown->value != solver->start[i])
        unknown->verdict = FIT_FLAT;
    if ((unknown->verdict == FIT_DETERMINED || unknown->verdict == FIT_WEAK) &&
        (unknown->value == unknown->least || unknown->value == unknown->most))
        unknown->verdict = FIT_AT_BOUND;
    if (unknown->verdict == FIT_DETERMINED && !solver->fit->converged)
        unknown->verdict = FIT_UNSETTLED;
    unknown->uncertainty *= 1 + solver->shift[i] / unknown->value; /* it was of the shifted value */
    if (unknown->verdict == FIT_DETERMINED && unknown->uncertainty > solver->fit->tolerance)
        unknown->verdict = FIT_WEAK;
    const bool looked = find_plateau(solver, i, error);
    if (unknown->verdict == FIT_FLAT)
        unknown->uncertainty = INFINITY;
    return looked;
}

static double shift_of(const Unknown *unknown) {
    if (unknown->least > 0)
        return 0;
    const double above = unknown->value - unknown->least;
    return (above > 0 ? above / 4 : fmin((unknown->most - unknown->least) / 4, 20)) - unknown->least + 1e-12;
}

bool fit_descend(Fit *fit, Error *error) {
    const size_t count = (size_t)fit->residual_count;
    double *memory = calloc(count * ((size_t)fit->unknown_count + 3), sizeof *memory);
    if (!memory)
        return error_out_of_memory(error);
    Solver solver = {.fit = fit,
                     .best.residuals = memory,
                     .trial.residuals = memory + count,
                     .scratch = memory + 2 * count,
                     .slopes = memory + 3 * count,
                     .radius = FIRST_RADIUS};
    for (int i = 0; i < fit->unknown_count; i++) {
        solver.start[i] = solver.best.value[i] = fit->unknowns[i].value;
        solver.shift[i] = shift_of(&fit->unknowns[i]);
    }
    fit->converged = false;
    bool solved = evaluate(&solver, &solver.best, error) && take_rounds(&solver, error);
    for (int i = 0; solved && i < fit->unknown_count; i++)
        solved = conclude(&solver, i, error);
    free(memory);
    return solved;
}
