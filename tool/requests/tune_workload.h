/* tune --workload: each layer, and the total with a launch for every time that a layer runs. */
#ifndef TOOL_REQUESTS_TUNE_WORKLOAD_H
#define TOOL_REQUESTS_TUNE_WORKLOAD_H

#include "tool/requests/frame/request.h"

bool tune_workload(const Request *request, const TuneOptions *options, Error *error);

#endif
