#include "model/amplitudes.h"

enum { MOST_ROWS = 64, LARGEST_AMPLITUDE = 1 << 14 };

static void destroy(void *user)
{
    lifting *self = user;
    cpgd_manifold_free(self->manifold);
    cpgd_model_free(self->model);
    free(self);
}

static cpgd_status check_shape(const lifting *base)
{
    const size_t features = base->model->features;
    REQUIRE(!base->manifold->is_signed,
            "The manifold is signed, but amplitudes have their own signs.");
    REQUIRE(base->numbers == CPGD_REAL || base->numbers == CPGD_COMPLEX,
            "`numbers` is neither CPGD_REAL nor CPGD_COMPLEX.");
    REQUIRE(base->rows >= 1 && base->rows <= MOST_ROWS, "`rows` is %zu; it must be from 1 to %d.",
            base->rows, MOST_ROWS);
    const size_t rank = snapshot_rank(base);
    const size_t most = MIN(LARGEST_AMPLITUDE, LARGEST_COUNT / features) / rank;
    REQUIRE(features % rank == 0, "The model's %zu features do not make %zu %s rows.", features,
            base->rows, base->numbers == CPGD_REAL ? "real" : "complex");
    REQUIRE(base->snapshots >= 1 && base->snapshots <= most,
            "`snapshots` is %zu; for this model it must be from 1 to %zu.", base->snapshots, most);
    return CPGD_OK;
}

cpgd_status cpgd__lift(lifting base, cpgd_manifold **manifold, cpgd_model **model)
{
    TRY(check_shape(&base));
    base.size = base.snapshots * snapshot_rank(&base);
    base.samples = base.model->features / base.rows;
    if (base.size == 1) {
        retain(&base.model->references);
        *model = base.model;
        return cpgd_manifold_signed(base.manifold, manifold);
    }
    OWNED(manifold) *directions = NULL;
    OWNED_ARRAY lifting *self = NULL;
    TRY(cpgd_manifold_sphere(base.size - 1, &directions));
    TRY(cpgd_manifold_product(base.manifold, directions, manifold));
    TRY(ALLOCATE(self, 1));
    TRY(ALLOCATE(*model, 1));
    *self = base;
    retain(&base.manifold->references);
    retain(&base.model->references);
    **model = (cpgd_model){1,
                           {.destroy = destroy, .flags = base.model->ops.flags},
                           self,
                           (*manifold)->coordinates,
                           base.snapshots * base.samples,
                           .built_in = true,
                           .amplitudes = self};
    hand_over(&self);
    return CPGD_OK;
}

void cpgd__add_component(const lifting *of, size_t j, const double *restrict row,
                         double *restrict snapshot)
{
    const size_t n = of->samples;
    row += j / of->numbers % of->rows * n;
    if (j % of->numbers == 0) {
        for (size_t e = 0; e < n; e++)
            snapshot[e] += row[e];
        return;
    }
    for (size_t e = 0; e < n; e += 2) {
        snapshot[e] -= row[e + 1];
        snapshot[e + 1] += row[e];
    }
}

void cpgd__component_fields(const lifting *of, double scale, const double *g, double *fields)
{
    const size_t n = of->samples;
    ZERO(fields, of->rows > 1 ? of->size * of->rows * n : 0);
    for (size_t j = 0; j < of->size; j++) {
        const double *restrict snapshot = g + j / snapshot_rank(of) * n;
        double *restrict row = fields + (j * of->rows + j / of->numbers % of->rows) * n;
        if (j % of->numbers == 0) {
            for (size_t e = 0; e < n; e++)
                row[e] = scale * snapshot[e];
            continue;
        }
        for (size_t e = 0; e < n; e += 2) {
            row[e] = scale * snapshot[e + 1];
            row[e + 1] = -scale * snapshot[e];
        }
    }
}
