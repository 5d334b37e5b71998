#include "studies/verify/numbers.h"

#include "base/arith.h"

#include <stdlib.h>

static int64_t input_count(const Convolution *conv) {
    return saturating_mul(saturating_mul(conv->n, conv->c), saturating_mul(conv->h, conv->w));
}

int64_t numbers_beside_operands(const Problem *problem) {
    return problem->is_convolution ? input_count(&problem->convolution) : 0;
}

/* From -3 to 3 but never 0, which would hide a missing product. Their sums stay far below 2^24. */
static void randomise(float *numbers, int64_t count, uint64_t seed) {
    static const float values[] = {-3, -2, -1, 1, 2, 3};
    for (int64_t i = 0; i < count; i++)
        numbers[i] = values[random_below(&seed, COUNT_OF(values))];
}

/* Four rows of B at a time, which spares most loads and stores of the sums. */
static void add_to_row(float *restrict sums, const float *factors, const float *b, int64_t depth, int64_t n) {
    int64_t k = 0;
    for (; k + 4 <= depth; k += 4, b += 4 * n)
        for (int64_t i = 0; i < n; i++)
            sums[i] += factors[k] * b[i] + factors[k + 1] * b[n + i] + factors[k + 2] * b[2 * n + i] +
                       factors[k + 3] * b[3 * n + i];
    for (; k < depth; k++, b += n)
        for (int64_t i = 0; i < n; i++)
            sums[i] += factors[k] * b[i];
}

static void add_plain_product(const Problem *problem, const float *a, const float *b, float *c) {
    const int64_t n = problem->n;
    for (int64_t row = 0; row < problem->batch * problem->m; row++)
        add_to_row(c + row * n, a + row * problem->k, b + row / problem->m * problem->k * n, problem->k, n);
}

static int64_t output_width(const Convolution *conv) {
    return (conv->w + 2 * conv->pad_w - (conv->s - 1) * conv->dilation_w - 1) / conv->stride_w + 1;
}

/* The channels under tap `tap` of output pixel `pixel`, or NULL in the padding. */
static const float *input_under(const Problem *problem, const float *input, int64_t pixel, int64_t tap) {
    const Convolution *conv = &problem->convolution;
    const int64_t pixels_an_image = problem->m / conv->n;
    const int64_t in_image = pixel % pixels_an_image;
    const int64_t y =
        in_image / output_width(conv) * conv->stride_h + tap / conv->s * conv->dilation_h - conv->pad_h;
    const int64_t x =
        in_image % output_width(conv) * conv->stride_w + tap % conv->s * conv->dilation_w - conv->pad_w;
    if (y < 0 || y >= conv->h || x < 0 || x >= conv->w)
        return NULL;
    return input + ((pixel / pixels_an_image * conv->h + y) * conv->w + x) * conv->c;
}

/* A as the implicit GEMM sees it, from nothing but the problem's m, k and batch. */
static void read_through_window(const Problem *problem, const float *input, float *a) {
    const int64_t channels = problem->convolution.c / problem->batch;
    for (int64_t row = 0; row < problem->batch * problem->m; row++) {
        for (int64_t k = 0; k < problem->k; k += channels) {
            const float *under = input_under(problem, input, row % problem->m, k / channels);
            for (int64_t channel = 0; channel < channels; channel++)
                a[row * problem->k + k + channel] = under ? under[row / problem->m * channels + channel] : 0;
        }
    }
}

/* Output pixel (y, x) of one image. `sums` are the first group's; the next group's lie `group_step` on. */
static void convolve_pixel(const Convolution *conv, const float *image, const float *filters, int64_t y,
                           int64_t x, float *sums, int64_t group_step) {
    const int64_t channels = conv->c / conv->groups;
    const int64_t width = conv->k / conv->groups;
    for (int64_t tap = 0; tap < conv->r * conv->s; tap++) {
        const int64_t row = y * conv->stride_h - conv->pad_h + tap / conv->s * conv->dilation_h;
        const int64_t column = x * conv->stride_w - conv->pad_w + tap % conv->s * conv->dilation_w;
        if (row < 0 || row >= conv->h || column < 0 || column >= conv->w)
            continue;
        for (int64_t channel = 0; channel < conv->c; channel++) {
            const int64_t group = channel / channels;
            const float value = image[(row * conv->w + column) * conv->c + channel];
            const float *weights =
                filters + ((group * conv->r * conv->s + tap) * channels + channel % channels) * width;
            for (int64_t filter = 0; filter < width; filter++)
                sums[group * group_step + filter] += value * weights[filter];
        }
    }
}

static void add_direct_convolution(const Problem *problem, const float *input, const float *filters,
                                   float *c) {
    const Convolution *conv = &problem->convolution;
    const int64_t last_top = conv->h + 2 * conv->pad_h - (conv->r - 1) * conv->dilation_h - 1;
    for (int64_t image = 0; image < conv->n; image++) {
        for (int64_t y = 0; y * conv->stride_h <= last_top; y++) {
            for (int64_t x = 0; x < output_width(conv); x++, c += problem->n)
                convolve_pixel(conv, input + image * conv->h * conv->w * conv->c, filters, y, x, c,
                               problem->m * problem->n);
        }
    }
}

static bool add_convolution(const Problem *problem, float *a, const float *filters, float *c) {
    float *input = calloc((size_t)input_count(&problem->convolution), sizeof *input);
    if (!input)
        return false;
    randomise(input, input_count(&problem->convolution), 1);
    read_through_window(problem, input, a);
    add_direct_convolution(problem, input, filters, c);
    free(input);
    return true;
}

static void widen(double *to, const float *from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i] = from[i];
}

/* For contents that must leave no mark on the result, a pattern that repeats will do. */
static void scribble(double *numbers, int64_t count) {
    float pattern[1021];
    randomise(pattern, COUNT_OF(pattern), 3);
    for (int64_t done = 0; done < count; done += COUNT_OF(pattern))
        widen(numbers + done, pattern, min64(COUNT_OF(pattern), count - done));
}

/* Floats are exact here, and twice as fast. */
static bool add_product(const Problem *problem, double *a, double *b, float *sums) {
    const int64_t a_count = problem->batch * problem->m * problem->k;
    const int64_t b_count = problem->batch * problem->k * problem->n;
    float *left = calloc((size_t)(a_count + b_count), sizeof *left);
    if (!left)
        return false;
    float *right = left + a_count;
    randomise(right, b_count, 2);
    if (!problem->is_convolution) {
        randomise(left, a_count, 1);
        add_plain_product(problem, left, right, sums);
    }
    const bool ok = !problem->is_convolution || add_convolution(problem, left, right, sums);
    widen(a, left, a_count);
    widen(b, right, b_count);
    free(left);
    return ok;
}

float *numbers_create(const Problem *problem, double *a, double *b, double *c, bool c_starts_cleared) {
    const int64_t outputs = problem->batch * problem->m * problem->n;
    float *expected = calloc((size_t)outputs, sizeof *expected);
    if (!expected)
        return NULL;
    if (problem->beta) {
        randomise(expected, outputs, 3);
        widen(c, expected, outputs);
    } else if (!c_starts_cleared) {
        scribble(c, outputs);
    }
    if (add_product(problem, a, b, expected))
        return expected;
    free(expected);
    return NULL;
}
