#include "tests/check.h"

#include "base/arith.h"
#include "studies/calibrate/fit.h"

enum { RATE, LATENCY, PEAK, TWIN, IDLE, SLOTS, UNKNOWNS, ROWS = 200 };

static const double planted[UNKNOWNS] = {41, 350, 64, 0, 7, 5};

/* A toy chip with a bottleneck that changes sides, and times in whole cycles. TWIN adds to LATENCY. */
static double toy_cycles(const double *values, int row) {
    const double bytes = 2000 * pow(1.03, row), flops = bytes * (0.3 + row % 7 * 0.5);
    return round(values[LATENCY] + values[TWIN]) + 60 * (row % 3) * values[SLOTS] +
           ceil(fmax(bytes / values[RATE], flops / values[PEAK]));
}

/* With a context, every tenth measurement is three times too long. */
static bool toy_residuals(void *context, const double *values, double *residuals,
                          __attribute__((unused)) Error *error) {
    for (int row = 0; row < ROWS; row++)
        residuals[row] =
            log(toy_cycles(values, row) / toy_cycles(planted, row) / (context && row % 10 == 0 ? 3 : 1));
    return true;
}

static bool memory_bound_residuals(__attribute__((unused)) void *context, const double *values,
                                   double *residuals, __attribute__((unused)) Error *error) {
    double truth[UNKNOWNS];
    memcpy(truth, planted, sizeof truth);
    truth[PEAK] = 1000;
    for (int row = 0; row < ROWS; row++)
        residuals[row] = log(toy_cycles(values, row) / toy_cycles(truth, row));
    return true;
}

static Fit toy_fit(Unknown unknowns[UNKNOWNS]) {
    unknowns[RATE] = (Unknown){90, 0.1, 1e6};
    unknowns[LATENCY] = (Unknown){0, 0, 1e6};
    unknowns[PEAK] = (Unknown){40, 1, 1e4};
    unknowns[TWIN] = (Unknown){0, 0, 0};
    unknowns[IDLE] = (Unknown){3, 0, 100};
    unknowns[SLOTS] = (Unknown){2, 1, 16, .whole = true};
    return (Fit){UNKNOWNS, unknowns, ROWS, toy_residuals, NULL, 200};
}

TEST(planted_values_come_back_despite_outliers) {
    for (int outliers = 0; outliers <= 1; outliers++) {
        Unknown unknowns[UNKNOWNS];
        Fit fit = toy_fit(unknowns);
        fit.context = outliers ? &fit : NULL;
        Error error;
        assert_ok(fit_solve(&fit, &error), error);
        assert_true(fit.converged);
        assert_within_percent(unknowns[RATE].value, planted[RATE], 1);
        assert_within_percent(unknowns[LATENCY].value, planted[LATENCY], 2);
        assert_within_percent(unknowns[PEAK].value, planted[PEAK], 1);
        assert_true(unknowns[SLOTS].value == planted[SLOTS]);
        assert_int_equal(unknowns[RATE].verdict, FIT_DETERMINED);
        assert_int_equal(unknowns[IDLE].verdict, FIT_NO_EFFECT);
        assert_true(unknowns[IDLE].value == 3);
    }
}

TEST(unknowns_that_only_add_up_are_confounded) {
    Unknown unknowns[UNKNOWNS];
    Fit fit = toy_fit(unknowns);
    unknowns[TWIN] = (Unknown){100, 0, 1e6};
    Error error;
    assert_ok(fit_solve(&fit, &error), error);
    assert_within_percent(unknowns[LATENCY].value + unknowns[TWIN].value, planted[LATENCY], 1);
    assert_int_equal(unknowns[TWIN].verdict, FIT_CONFOUNDED);
    assert_int_equal(unknowns[TWIN].partner, LATENCY);
    assert_int_equal(unknowns[PEAK].verdict, FIT_DETERMINED);
}

/* From 41 x 3.3 up, PEAK limits no row. */
TEST(an_unknown_that_the_data_only_bound_is_not_determined) {
    Unknown unknowns[UNKNOWNS];
    Fit fit = toy_fit(unknowns);
    fit.residuals = memory_bound_residuals;
    Error error;
    assert_ok(fit_solve(&fit, &error), error);
    assert_within_percent(unknowns[RATE].value, planted[RATE], 1);
    assert_true(unknowns[PEAK].value > 130);
    assert_int_equal(unknowns[PEAK].verdict, FIT_FLAT);
}

TEST(bounds_and_the_budget_hold) {
    Unknown unknowns[UNKNOWNS];
    Fit fit = toy_fit(unknowns);
    unknowns[RATE].least = 45;
    Error error;
    assert_ok(fit_solve(&fit, &error), error);
    assert_true(unknowns[RATE].value == 45);
    assert_int_equal(unknowns[RATE].verdict, FIT_AT_BOUND);

    fit = toy_fit(unknowns);
    fit.most_evaluations = 25;
    assert_ok(fit_solve(&fit, &error), error);
    assert_in_range(fit.evaluations, UNKNOWNS, 25);
    assert_false(fit.converged);
    assert_int_equal(unknowns[RATE].verdict, FIT_UNSETTLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_values_come_back_despite_outliers),
        cmocka_unit_test(unknowns_that_only_add_up_are_confounded),
        cmocka_unit_test(an_unknown_that_the_data_only_bound_is_not_determined),
        cmocka_unit_test(bounds_and_the_budget_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
