/* The two kinds of sweep. Each is given one that has been read, and runs it. */
#ifndef TOOL_REQUESTS_SWEEP_H
#define TOOL_REQUESTS_SWEEP_H

#include "studies/sweep/sweep.h"
#include "tool/requests/frame/request.h"

bool answer_grid(const Request *request, Sweep *sweep, Error *error);
bool answer_sensitivity(const Request *request, Sweep *sweep, Error *error);

#endif
