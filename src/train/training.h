// What the files of src/train share.
#ifndef HUNCH_TRAIN_TRAINING_H
#define HUNCH_TRAIN_TRAINING_H

#include "hunch/train.h"

Strings list_directory(Arena *arena, const char *path); // sorted paths

#endif
