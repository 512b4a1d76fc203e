/* The reader of network models. What it accepts must be written, and read back the same. */
#include "fuzz.h"

#include "base/message.h"
#include "network/file.h"

#include <string.h>

static bool same(const double *a, const double *b, size_t count)
{
    return memcmp(a, b, count * sizeof *a) == 0;
}

void fuzz_file(const char *path, size_t size)
{
    (void)size;
    network_file a = network_file_read(path);
    FILE *stream = fopen(path, "w");
    network_file_write(&a, stream);
    fclose(stream);
    network_file b = network_file_read(path);
    INSIST(a.activation == b.activation && a.class_count == b.class_count && a.width == b.width);
    INSIST(a.inputs == b.inputs && a.units == b.units);
    INSIST(same(a.centres, b.centres, a.inputs) && same(a.scales, b.scales, a.inputs));
    INSIST(same(a.linear, b.linear, network_outputs(&a) * (a.inputs + 1)));
    INSIST(same(a.masses, b.masses, network_outputs(&a) * a.units));
    INSIST(same(a.weights, b.weights, a.units * (a.inputs + 1)));
    for (size_t c = 0; c < a.inputs; c++) {
        const encoding *x = &a.encodings[c], *y = &b.encodings[c];
        INSIST(x->kind == y->kind && same(&x->fill, &y->fill, 1));
        INSIST(x->kind != INPUT_CATEGORY || strcmp(x->category, y->category) == 0);
    }
    network_file_free(&a);
    network_file_free(&b);
}
