#include "studies/verify/numbers.h"

#include "base/arith.h"

#include <stdlib.h>

static int64_t input_count(const Convolution *conv) {
    return saturating_mul(saturating_mul(conv->n, conv->c), saturating_mul(conv->h, conv->w));
}

int64_t numbers_count(const Problem *problem) {
    const int64_t entry =
        saturating_mul(problem->m + problem->n, problem->k) + saturating_mul(problem->m, problem->n);
    return saturating_mul(entry, problem->batch) +
           (problem->is_convolution ? input_count(&problem->convolution) : 0);
}

/* From -3 to 3 but never 0, which would hide a missing product. Their sums stay far below 2^24. */
static void randomise(float *numbers, int64_t count, uint64_t seed) {
    static const float values[] = {-3, -2, -1, 1, 2, 3};
    for (int64_t i = 0; i < count; i++)
        numbers[i] = values[random_below(&seed, COUNT_OF(values))];
}

static void add_plain_product(const Problem *problem, const float *a, const float *b, float *c) {
    const int64_t n = problem->n;
    for (int64_t row = 0; row < problem->batch * problem->m; row++) {
        const float *b_entry = b + row / problem->m * problem->k * n;
        for (int64_t k = 0; k < problem->k; k++) {
            const float factor = a[row * problem->k + k];
            for (int64_t column = 0; column < n; column++)
                c[row * n + column] += factor * b_entry[k * n + column];
        }
    }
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

float *numbers_create(const Problem *problem, float *a, float *b, float *c, bool c_starts_cleared) {
    const int64_t outputs = problem->batch * problem->m * problem->n;
    float *expected = calloc((size_t)outputs, sizeof *expected);
    if (!expected)
        return NULL;
    randomise(b, problem->batch * problem->k * problem->n, 2);
    if (!c_starts_cleared)
        randomise(c, outputs, 3);
    for (int64_t i = 0; problem->beta && i < outputs; i++)
        expected[i] = c[i];
    if (!problem->is_convolution) {
        randomise(a, problem->batch * problem->m * problem->k, 1);
        add_plain_product(problem, a, b, expected);
    } else if (!add_convolution(problem, a, b, expected)) {
        free(expected);
        return NULL;
    }
    return expected;
}
