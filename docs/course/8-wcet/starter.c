// Three tasks of a sensor node. Add flow facts, and change nothing else.
enum { THRESHOLDS = 100, SAMPLES = 12, NODES = 15 };

int thresholds[THRESHOLDS], threshold_count, samples[1 + SAMPLES];
struct Node {
    struct Node *left, *right;
    int load;
} nodes[NODES];

// How many of the thresholds, which are sorted, lie below the reading. Start-up loads all of them.
int classify(int reading) {
    int low = 0, high = threshold_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (thresholds[middle] < reading)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Sorts the samples by insertion. Before them stands a sentinel, which is below any sample.
int median(void) {
    for (int i = 2; i <= SAMPLES; i++) {
        int sample = samples[i], *place = &samples[i];
        while (place[-1] > sample) {
            *place = place[-1];
            place--;
        }
        *place = sample;
    }
    return samples[1 + SAMPLES / 2];
}

static int load_below(const struct Node *node) {
    if (!node)
        return 0;
    return node->load + load_below(node->left) + load_below(node->right);
}

// The nodes form a tree of any shape, with the first as its root.
int total_load(void) {
    int total = load_below(nodes);
    return total;
}
