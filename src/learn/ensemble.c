// Joins networks into one wide network, whose matrices hold theirs along the diagonal.
#include "layers.h"

static void place(Matrix whole, Matrix part, size_t row, size_t column, float scale) {
    for (size_t i = 0; i < part.rows; i++)
        for (size_t j = 0; j < part.columns; j++)
            matrix_row(whole, row + i)[column + j] += scale * matrix_row(part, i)[j];
}

// For a matrix whose rows all members share, such as a bias or the weights of the features.
static void place_beside(Matrix whole, Matrix part, size_t member) { place(whole, part, 0, member * part.columns, 1); }

static void place_on_diagonal(Matrix whole, Matrix part, size_t member) {
    place(whole, part, member * part.rows, member * part.columns, 1);
}

static void place_member(const Weights *whole, const Weights *part, NetworkShape shape, size_t member, size_t count) {
    for (size_t i = 0; i < shape.layer_count; i++) {
        void (*place_weights)(Matrix, Matrix, size_t) = i ? place_on_diagonal : place_beside;
        place_weights(whole->layers[i].own, part->layers[i].own, member);
        for (size_t direction = 0; direction < direction_count(shape); direction++)
            place_weights(whole->layers[i].neighbours[direction], part->layers[i].neighbours[direction], member);
        place_beside(whole->layers[i].bias, part->layers[i].bias, member);
        place_beside(whole->layers[i].norm, part->layers[i].norm, member);
    }
    for (size_t row = 0; row < part->head[0].rows; row += shape.width) // source, target and rival
        place_on_diagonal(matrix_rows(whole->head[0], row * count, shape.width * count),
                          matrix_rows(part->head[0], row, shape.width), member);
    place_beside(whole->option_features, part->option_features, member);
    place_beside(whole->embedding, part->embedding, member);
    for (size_t row = 0; row < part->word_roles.rows; row += shape.word_width)
        place_on_diagonal(matrix_rows(whole->word_roles, row * count, shape.word_width * count),
                          matrix_rows(part->word_roles, row, shape.word_width), member);
    place_beside(whole->head_bias[0], part->head_bias[0], member);
    place_on_diagonal(whole->head[1], part->head[1], member);
    place_beside(whole->head_bias[1], part->head_bias[1], member);
    place(whole->head[2], part->head[2], member * shape.width, 0, 1 / (float)count);
    place(whole->head_bias[2], part->head_bias[2], 0, 0, 1 / (float)count);
}

Network network_join(Arena *arena, const Network *members, uint32_t count) {
    Network joined = members[0];
    joined.shape.width *= count;
    joined.shape.word_width *= count;
    joined.parameter_count = lay_out_weights(&joined, NULL, NULL).count;
    joined.parameters = NEW_ARRAY(arena, float, joined.parameter_count);
    Weights whole = lay_out_weights(&joined, joined.parameters, NULL);
    for (size_t i = 0; i < count; i++) {
        Weights part = lay_out_weights(&members[i], members[i].parameters, NULL);
        place_member(&whole, &part, members[i].shape, i, count);
    }
    return joined;
}
