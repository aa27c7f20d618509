// What the files of src/train share.
#ifndef HUNCH_TRAIN_TRAINING_H
#define HUNCH_TRAIN_TRAINING_H

#include "train/train.h"

void write_site_labels(const MeasuredSites *sites, const ProgramSamples *program, const char *path);

// ---- networks.c

typedef enum Task { TASK_PARSE, TASK_CONTEXT, TASK_HEAT, TASK_COUNT } Task;

const char *network_file(Task task);
Network read_network(Arena *arena, Task task, const char *path);
Graphs label_for(const TrainingJob *job, Task task, const Corpus *corpus, const Corpus *held_out, size_t *duplicates);
void set_priors(Arena *arena, ProgramSamples *program, const Network *parse);
double *predict_heats(Arena *arena, const Network *network, const ProgramSamples *program); // logarithms, by outcome

#endif
