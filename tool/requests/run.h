/* The heart of the run command, which tilesim_run shares. */
#ifndef TOOL_REQUESTS_RUN_H
#define TOOL_REQUESTS_RUN_H

#include "tool/requests/frame/request.h"

/* Reads none of the request's arguments. */
bool run_problem(const Request *request, const Problem *problem, const Schedule *schedule, Error *error);

#endif
