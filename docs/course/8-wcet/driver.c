// Runs each task on its worst inputs, and on random ones from the seed in its argument.
#include <stdlib.h>

enum { THRESHOLDS = 100, SAMPLES = 12, NODES = 15, ROUNDS = 20 };

extern int thresholds[THRESHOLDS], threshold_count, samples[1 + SAMPLES];
extern struct Node {
    struct Node *left, *right;
    int load;
} nodes[NODES];
int classify(int reading), median(void), total_load(void);

int main(int count, char **arguments) {
    srand(count > 1 ? (unsigned)atol(arguments[1]) : 1);
    for (; threshold_count < THRESHOLDS; threshold_count++)
        thresholds[threshold_count] = threshold_count;
    samples[0] = -1000;
    for (int reading = 0; reading <= THRESHOLDS; reading++)
        classify(reading);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 1; i <= SAMPLES; i++)
            samples[i] = round == 0 ? -i : round == 1 ? i : rand() % 50;
        median();
        for (int i = 0; i < NODES; i++) {
            nodes[i] = (struct Node){.load = rand() % 50};
            struct Node **place = &(struct Node *){nodes};
            while (i && *place)
                place = round && rand() % 2 ? &(*place)->left : &(*place)->right;
            *place = &nodes[i];
        }
        total_load();
    }
    return 0;
}
