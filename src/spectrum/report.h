#ifndef COMMAND_SPECTRUM_REPORT_H
#define COMMAND_SPECTRUM_REPORT_H

#include "base/run.h"
#include "spectrum/series.h"

/* Adds to the summary and the report what the rows do not say. */
void spectrum_report(run *invocation, const series *data, const findings *found);

#endif
