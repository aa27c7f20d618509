// GCC's remarks on one partition: asked for in the child that compiles it, and read by the parent.
#ifndef HUNCH_BACK_REMARKS_H
#define HUNCH_BACK_REMARKS_H

#include "emitter.h"

void request_backend_remarks(Emitter *emitter, const char *path);
void read_backend_remarks(Plan *plan, int partition, const char *path);

#endif
