/* Which unknowns the data determine, from the slopes: a standard error and a variance inflation factor each.
 */
#include "studies/calibrate/fit.h"

#include <math.h>

#define LEAST_OWN_SHARE 0.05 /* of an unknown's effect, that no mix of the others reproduces */
#define SMALL_OWN_SHARE 0.3
#define ROUGHNESS 0.003  /* of the simulation itself, in a residual */
#define LEAST_NOISE 2e-4 /* measurements and fitted values have only so many digits */
#define LEAST_TOLERANCE 0.02
#define MOST_TOLERANCE 0.5
#define TOLERANCE_A_SCATTER 6

typedef double Matrix[FIT_MOST_UNKNOWNS][FIT_MOST_UNKNOWNS];

static double dot(const double *a, const double *b, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Gauss-Jordan in place; the matrix is positive definite, so it needs no pivoting. */
static void invert(Matrix matrix, int size) {
    for (int pivot = 0; pivot < size; pivot++) {
        const double scale = 1 / matrix[pivot][pivot];
        matrix[pivot][pivot] = 1;
        for (int column = 0; column < size; column++)
            matrix[pivot][column] *= scale;
        for (int row = 0; row < size; row++) {
            if (row == pivot)
                continue;
            const double factor = matrix[row][pivot];
            matrix[row][pivot] = 0;
            for (int column = 0; column < size; column++)
                matrix[row][column] -= factor * matrix[pivot][column];
        }
    }
}

static double scatter(const double *residuals, int64_t count) {
    double sum = 0;
    for (int64_t row = 0; row < count; row++)
        sum += isnan(residuals[row]) ? 0 : fabs(residuals[row]);
    return 1.25 * sum / (double)count; /* a normal variable's standard deviation, from its mean size */
}

/* How long a vector of errors may lie along one unknown's own effect. Scatter averages out over the rows, and
 * gives two standard deviations. A misfit as small as the simulation's roughness does not: all of it may be
 * due to that unknown, and it is doubled too, since the slopes are as rough. */
static double noise_length(const double *residuals, int64_t count) {
    double squares = 0;
    for (int64_t row = 0; row < count; row++)
        squares += isnan(residuals[row]) ? 0 : residuals[row] * residuals[row];
    const double systematic = fmin(sqrt(squares), ROUGHNESS * sqrt((double)count));
    return fmax(2 * fmax(scatter(residuals, count), systematic), LEAST_NOISE);
}

/* The unknown with the largest partial correlation. */
static int closest(Matrix inverse, int size, int i) {
    int partner = i;
    double largest = -1;
    for (int j = 0; j < size; j++) {
        const double likeness = fabs(inverse[i][j]) / sqrt(inverse[j][j]);
        if (j != i && likeness > largest) {
            largest = likeness;
            partner = j;
        }
    }
    return partner;
}

void fit_judge(Fit *fit, const double *slopes, const double *residuals) {
    const int size = fit->unknown_count;
    const int64_t count = fit->residual_count;
    double norms[FIT_MOST_UNKNOWNS];
    for (int i = 0; i < size; i++)
        norms[i] = sqrt(dot(slopes + i * count, slopes + i * count, count));
    Matrix cosines;
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < i; j++) {
            const double product = dot(slopes + i * count, slopes + j * count, count);
            cosines[i][j] = cosines[j][i] = product == 0 ? 0 : product / norms[i] / norms[j];
        }
        cosines[i][i] = 1 + 1e-8;
    }
    invert(cosines, size);

    const double noise = noise_length(residuals, count);
    fit->scatter = scatter(residuals, count);
    fit->tolerance = fmin(fmax(TOLERANCE_A_SCATTER * fit->scatter, LEAST_TOLERANCE), MOST_TOLERANCE);
    for (int i = 0; i < size; i++) {
        Unknown *unknown = &fit->unknowns[i];
        const double own_share = 1 / sqrt(cosines[i][i]);
        unknown->uncertainty = norms[i] > 0 ? noise / (norms[i] * own_share) : INFINITY;
        const bool loose = unknown->uncertainty > fit->tolerance;
        unknown->partner = closest(cosines, size, i);
        if (norms[i] == 0)
            unknown->verdict = FIT_NO_EFFECT;
        else if (own_share < (loose ? SMALL_OWN_SHARE : LEAST_OWN_SHARE))
            unknown->verdict = FIT_CONFOUNDED;
        else
            unknown->verdict = loose ? FIT_WEAK : FIT_DETERMINED;
    }
}
