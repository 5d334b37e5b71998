#include "tool/cli/terminal.h"

#include "base/parallel.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_COLUMNS = 24 };
static const double FIRST_DRAW_S = 0.3;
static const double REDRAW_S = 0.1;

/* The program's only mutable global: a signal handler can reach nothing else. */
static struct {
    TilesimOptions *_Atomic options;
    atomic_int number;
    atomic_llong at_ms;
} interruption;

/* `timeout` and some launchers send one interruption twice, so only a later repeat is taken as impatience. */
static void on_signal(int number) {
    const long long now_ms = (long long)(monotonic_seconds() * 1e3);
    if (!interruption.number) {
        interruption.at_ms = now_ms;
        interruption.number = number;
        TilesimOptions *options = interruption.options;
        if (options)
            tilesim_options_cancel(options);
    } else if (now_ms - interruption.at_ms > 1000) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

int terminal_signal(void) {
    return interruption.number;
}

static bool can_draw(void) {
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

void terminal_clear(void) {
    if (can_draw())
        fputs("\r\033[K", stderr);
}

static void draw_progress(void *context, const char *activity, double fraction_done) {
    Terminal *terminal = context;
    const double now_s = monotonic_seconds();
    if (now_s < terminal->next_draw_s)
        return;
    terminal->next_draw_s = now_s + REDRAW_S;
    const double fraction = fraction_done > 0 ? (fraction_done < 1 ? fraction_done : 1) : 0;
    char bar[BAR_COLUMNS + 1] = {0};
    for (int i = 0; i < BAR_COLUMNS; i++)
        bar[i] = i < (int)(fraction * BAR_COLUMNS) ? '#' : '.';
    fprintf(stderr, "\r[%s] %3.0f%%  %.46s\033[K", bar, 100 * fraction, activity);
}

void terminal_watch(Terminal *terminal, TilesimOptions *options) {
    interruption.options = options;
    struct sigaction action = {.sa_handler = on_signal};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    terminal->next_draw_s = monotonic_seconds() + FIRST_DRAW_S;
    tilesim_options_on_progress(options, can_draw() ? draw_progress : NULL, terminal);
}

void terminal_unwatch(void) {
    interruption.options = NULL;
}

void terminal_say(const char *format, ...) {
    char message[2 * sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
            *at = '?';
    terminal_clear();
    fprintf(stderr, "tilesim: %s\n", message);
}
