#include "evaluate/amplitudes.h"

#include "evaluate/operator.h"
#include "simd/dense.h"

cpgd_status cpgd__physical_points(worker *w, size_t count, const double *points, double **out)
{
    const size_t c = physical_manifold(w->problem)->coordinates;
    TAKE(w->scratch, *out, count * c);
    copy_columns(count, c, points, w->problem->coordinates, *out, c);
    return CPGD_OK;
}

cpgd_status cpgd__take_fields(worker *w, double scale, const double *g, double **fields)
{
    const lifting *of = w->problem->model->amplitudes;
    TAKE(w->scratch, *fields, of->size * of->model->features);
    cpgd__component_fields(of, scale, g, *fields);
    return CPGD_OK;
}

cpgd_status cpgd__lifted_forward(worker *w, size_t count, const double *points,
                                 const double *masses, double *f)
{
    const lifting *of = w->problem->model->amplitudes;
    const problem base = base_problem(w->problem);
    worker view = base_view(w, &base);
    const arena_mark mark = mark_of(w->scratch);
    double *physical;
    TRY(cpgd__physical_points(w, count, points, &physical));
    SCRATCH(w->scratch, double, components, size_product(of->size, count));
    SCRATCH(w->scratch, double, fits, of->size * base.features);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < of->size; j++)
            components[j * count + i] =
                masses[i] * points[i * w->problem->coordinates + base.coordinates + j];
    TRY(cpgd__forward(&view, count, physical, components, fits));
    ZERO(f, w->problem->features);
    for (size_t j = 0; j < of->size; j++)
        cpgd__add_component(of, j, fits + j * base.features,
                            f + j / snapshot_rank(of) * of->samples);
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* <phi, field> at some points, and perhaps its gradient, for each field of a base problem. */
typedef struct components {
    size_t count, coordinates, fields;
    double *values, *gradients; /* [fields][count], and [fields][count][coordinates] or NULL */
} components;

static cpgd_status find_components(worker *w, size_t count, const double *points,
                                   const double *fields, bool with_gradients, components *out)
{
    const problem each = with_fields(*w->problem, w->problem->fields);
    worker view = view_of(w, &each);
    const size_t length = size_product(each.fields, count);
    *out = (components){count, each.coordinates, .fields = each.fields};
    TAKE(w->scratch, out->values, length);
    if (with_gradients)
        TAKE(w->scratch, out->gradients, size_product(length, each.coordinates));
    return cpgd__adjoint(&view, count, points, fields, out->values, out->gradients);
}

static cpgd_status components_of(worker *w, size_t count, const double *physical, const double *g,
                                 bool with_gradients, components *out)
{
    const problem base = base_problem(w->problem);
    worker view = base_view(w, &base);
    double *fields;
    TRY(cpgd__take_fields(w, 1, g, &fields));
    return find_components(&view, count, physical, fields, with_gradients, out);
}

static void copy_values(const components *from, size_t i, double scale, double *out)
{
    for (size_t j = 0; j < from->fields; j++)
        out[j] = scale * from->values[j * from->count + i];
}

static void blend_gradients(const components *from, size_t i, const double *weights, double *out)
{
    const size_t c = from->coordinates;
    ZERO(out, c);
    for (size_t j = 0; j < from->fields; j++)
        for (size_t k = 0; k < c; k++)
            out[k] += weights[j] * from->gradients[(j * from->count + i) * c + k];
}

cpgd_status cpgd__lifted_adjoint(worker *w, size_t count, const double *points, const double *g,
                                 double *values, double *gradients)
{
    const size_t c = w->problem->coordinates;
    const arena_mark mark = mark_of(w->scratch);
    double *physical;
    components v;
    TRY(cpgd__physical_points(w, count, points, &physical));
    TRY(components_of(w, count, physical, g, gradients, &v));
    SCRATCH(w->scratch, double, spare, v.fields);
    for (size_t i = 0; i < count; i++) {
        const double *direction = points + i * c + v.coordinates;
        double *own = gradients ? gradients + i * c + v.coordinates : spare;
        copy_values(&v, i, 1, own);
        if (values)
            values[i] = DENSE->dot(v.fields, direction, own);
        if (gradients)
            blend_gradients(&v, i, direction, gradients + i * c);
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__norm_adjoint(worker *w, size_t count, const double *points, const double *fields,
                               double *values, double *gradients)
{
    const arena_mark mark = mark_of(w->scratch);
    components v;
    TRY(find_components(w, count, points, fields, gradients, &v));
    SCRATCH(w->scratch, double, weights, v.fields);
    for (size_t i = 0; i < count; i++) {
        copy_values(&v, i, -2, weights);
        if (values)
            values[i] = -DENSE->dot(v.fields, weights, weights) / 4;
        if (gradients)
            blend_gradients(&v, i, weights, gradients + i * v.coordinates);
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__best_directions(worker *w, size_t count, const double *physical, const double *g,
                                  double *points, double *values)
{
    const size_t c = w->problem->coordinates;
    const arena_mark mark = mark_of(w->scratch);
    components v;
    TRY(components_of(w, count, physical, g, false, &v));
    copy_columns(count, v.coordinates, physical, v.coordinates, points, c);
    for (size_t i = 0; i < count; i++) {
        double *direction = points + i * c + v.coordinates;
        copy_values(&v, i, -1, direction);
        const double norm = cpgd__normalise(v.fields, direction);
        if (values)
            values[i] = -norm;
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

/* A direction's resolution is a radian. No search runs along it, so it has no span. */
cpgd_status cpgd__lifted_resolve(worker *w)
{
    const problem *p = w->problem, base = with_fields(base_problem(p), 1);
    worker view = base_view(w, &base);
    workspace *space = w->space;
    TRY(cpgd__resolve(&view));
    TRY(ALLOCATE(space->lengths, p->coordinates + p->dimension));
    space->spans = space->lengths + p->coordinates;
    for (size_t k = 0; k < p->coordinates; k++)
        space->lengths[k] = k < base.coordinates ? view.space->lengths[k] : 1;
    COPY(space->spans, view.space->spans, base.dimension);
    space->phi_noise = view.space->phi_noise;
    space->probe_noise = view.space->probe_noise;
    space->is_sparse = view.space->is_sparse;
    return CPGD_OK;
}
