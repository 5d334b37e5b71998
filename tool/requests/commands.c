#include "tool/requests/frame/request.h"

extern const Command machines_command;
extern const Command run_command;
extern const Command tune_command;
extern const Command trace_command;
extern const Command replay_command;
extern const Command verify_command;
extern const Command kernel_command;
extern const Command validate_command;
extern const Command calibrate_command;
extern const Command workload_command;
extern const Command import_command;
extern const Command sweep_command;
extern const Command check_command;

/* In the order in which help lists them. */
// clang-format off
static const Command *const commands[] = {
    &machines_command,
    &run_command,
    &tune_command,
    &trace_command,
    &replay_command,
    &verify_command,
    &kernel_command,
    &validate_command,
    &calibrate_command,
    &workload_command,
    &import_command,
    &sweep_command,
    &check_command,
    NULL,
};
// clang-format on

const Command *command_at(int index) {
    return commands[index];
}
