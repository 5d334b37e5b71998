/* Data that the model can match almost exactly, such as planted results, should be matched exactly: what is
 * left is then a dip in the simulation's roughness or a wrong bottleneck, which no slope leads out of. So
 * such a fit starts again from nearby points. With more scatter, that would only chase the noise. */
#include "studies/calibrate/fit.h"

#include "base/arith.h"

#include <math.h>
#include <string.h>

#define EXACT_SCATTER 2e-5
#define NEARLY_EXACT_SCATTER 0.02
#define LEAST_GAIN 0.1   /* of the scatter; less is luck with the roughness */
#define WIDEST_KICK 0.25 /* of the logarithm */
enum { LEAST_ROUNDS_LEFT = 6 };

static bool is_worth_another_descent(const Fit *fit) {
    return fit->converged && fit->scatter > EXACT_SCATTER && fit->scatter < NEARLY_EXACT_SCATTER &&
           fit->evaluations + LEAST_ROUNDS_LEFT * (fit->unknown_count + 4) <= fit->most_evaluations;
}

static void kick(Unknown *unknown, double from, uint64_t *random) {
    const double value = from * exp(WIDEST_KICK * (double)(random_below(random, 201) - 100) / 100);
    unknown->value = fmin(fmax(unknown->whole ? round(value) : value, unknown->least), unknown->most);
}

/* An unknown that this descent did not feel is back at a point that nobody chose. */
static void adopt(Fit *fit, const Fit *again) {
    for (int i = 0; i < fit->unknown_count; i++) {
        const bool had_effect = fit->unknowns[i].verdict != FIT_NO_EFFECT;
        const bool has_moved = fit->unknowns[i].value != again->unknowns[i].value;
        fit->unknowns[i] = again->unknowns[i];
        if (again->unknowns[i].verdict == FIT_NO_EFFECT && (had_effect || has_moved))
            fit->unknowns[i].verdict = FIT_FLAT;
    }
    fit->scatter = again->scatter;
    fit->tolerance = again->tolerance;
}

bool fit_solve(Fit *fit, Error *error) {
    const size_t bytes = (size_t)fit->unknown_count * sizeof(Unknown);
    Unknown start[FIT_MOST_UNKNOWNS], unknowns[FIT_MOST_UNKNOWNS];
    memcpy(start, fit->unknowns, bytes);
    fit->evaluations = 0;
    bool solved = fit_descend(fit, error);
    uint64_t random = 0;
    for (int descent = 1; solved && is_worth_another_descent(fit); descent++) {
        memcpy(unknowns, fit->unknowns, bytes);
        for (int i = 0; i < fit->unknown_count; i++)
            if (unknowns[i].verdict != FIT_NO_EFFECT) /* from the answer and from the start, in turn */
                kick(&unknowns[i], descent % 2 ? unknowns[i].value : start[i].value, &random);
        Fit again = *fit;
        again.unknowns = unknowns;
        solved = fit_descend(&again, error);
        fit->evaluations = again.evaluations;
        if (solved && again.converged && again.scatter < (1 - LEAST_GAIN) * fit->scatter)
            adopt(fit, &again);
    }
    return solved;
}
