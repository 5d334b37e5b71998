#include "base/table_number.h"

#include "base/arith.h"

#include <string.h>

static const char digits[] = "0123456789";

/* Brings full-width digits, and the signs that only ever part thousands, down to one byte each. */
static bool to_ascii(const char *text, char ascii[TABLE_NUMBER_BYTES]) {
    static const char *const gaps[] = {"'", "\u00a0", "\u2009", "\u202f", "\u2019"};
    size_t length = 0;
    for (; *text && length + 1 < TABLE_NUMBER_BYTES; length++) {
        const unsigned char *bytes = (const unsigned char *)text;
        size_t step = 1;
        ascii[length] = *text;
        if (bytes[0] == 0xEF && bytes[1] == 0xBC && bytes[2] >= 0x8C && bytes[2] <= 0x99) {
            ascii[length] = (char)(bytes[2] - 0x60);
            step = 3;
        } else if (!strchr("0123456789.,+-eE ", *text)) {
            int gap = 0;
            while (gap < COUNT_OF(gaps) && strncmp(text, gaps[gap], strlen(gaps[gap])) != 0)
                gap++;
            if (gap == COUNT_OF(gaps))
                return false;
            ascii[length] = ' ';
            step = strlen(gaps[gap]);
        }
        text += step;
    }
    ascii[length] = '\0';
    return !*text;
}

static size_t copy_digits(const char **from, char **to) {
    const size_t count = strspn(*from, digits);
    memcpy(*to, *from, count);
    *from += count;
    *to += count;
    return count;
}

static void copy_sign(const char **from, char **to) {
    if (**from == '-' || **from == '+')
        *(*to)++ = *(*from)++;
}

bool number_rewrite(const char *text, unsigned mark, char number[TABLE_NUMBER_BYTES]) {
    char ascii[TABLE_NUMBER_BYTES] = "";
    if (!to_ascii(text, ascii))
        return false;
    const char decimal = mark == MARK_POINT ? '.' : ',';
    const char thousands = mark == MARK_POINT ? ',' : '.';
    const char *from = ascii;
    char *to = number;
    copy_sign(&from, &to);
    const bool may_group = *from != '0';
    size_t digit_count = copy_digits(&from, &to);
    if (may_group && digit_count >= 1 && digit_count <= 3) {
        while ((*from == thousands || *from == ' ') && strspn(from + 1, digits) == 3) {
            from++;
            copy_digits(&from, &to);
        }
    }
    if (*from == decimal) {
        from++;
        *to++ = '.';
        const size_t fraction_count = copy_digits(&from, &to);
        digit_count += fraction_count;
        *to = '\0';
        if (digit_count > fraction_count && strspn(to - fraction_count, "0") == fraction_count)
            to -= fraction_count + 1; /* 12.0 is 12 */
    }
    if (*from == 'e' || *from == 'E') {
        *to++ = *from++;
        copy_sign(&from, &to);
        if (copy_digits(&from, &to) == 0)
            return false;
    }
    *to = '\0';
    return digit_count > 0 && !*from;
}

bool number_is_plain(const char *text) {
    const char *end = text;
    while (*end >= '0' && *end <= '9')
        end++;
    return end > text && !*end;
}

unsigned number_marks(const char *text) {
    if (number_is_plain(text))
        return MARK_EITHER;
    char number[TABLE_NUMBER_BYTES] = "";
    return (number_rewrite(text, MARK_POINT, number) ? MARK_POINT : 0U) |
           (number_rewrite(text, MARK_COMMA, number) ? MARK_COMMA : 0U);
}
