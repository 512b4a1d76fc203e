#include "evaluate/amplitudes.h"

#include "evaluate/operator.h"
#include "evaluate/total.h"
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

static size_t values_length(const field_adjoint *task)
{
    return task->values ? task->count * task->fields : 0;
}

static cpgd_status add_fields(worker *w, void *context, double *sums)
{
    field_adjoint part = *(const field_adjoint *)context;
    part.g += w->own->first;
    part.gradients = part.gradients ? sums + values_length(&part) : NULL;
    part.values = part.values ? sums : NULL;
    w->own->counts[CPGD_COUNT_ADJOINT_POINTS] += w->own->first == 0 ? part.count : 0;
    TRY(cpgd__check_time(w));
    return w->problem->model->adjoint_fields(w->own->model_state, &part);
}

static cpgd_status all_fields_at_once(worker *w, field_adjoint task)
{
    const size_t n = values_length(&task);
    const size_t entries = task.gradients ? task.count * w->problem->coordinates : 0;
    SCRATCH(w->scratch, double, sums, n + entries);
    TRY(TOTAL(w, cpgd__sum_over_ranges(w, task.count, add_fields, &task, n + entries, sums),
              {sums, n + entries}));
    COPY(task.values, sums, n);
    COPY(task.gradients, sums + n, entries);
    return cpgd__check_output(n + entries, sums, "the model's adjoint");
}

static cpgd_status field_by_field(worker *w, field_adjoint task)
{
    const size_t count = task.count, c = w->problem->coordinates;
    SCRATCH(w->scratch, double, values, size_product(task.fields, count));
    double *gradients = NULL;
    if (task.gradients)
        TAKE(w->scratch, gradients, size_product(task.fields * count, c));
    TRY(cpgd__adjoint(w, count, task.points, task.g, values, gradients));
    ZERO(task.gradients, gradients ? count * c : 0);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < task.fields; j++) {
            const size_t own = i * task.fields + j;
            task.values[own] = values[j * count + i];
            for (size_t k = 0; gradients && k < c; k++)
                task.gradients[i * c + k] += task.blend[own] * gradients[(j * count + i) * c + k];
        }
    return CPGD_OK;
}

/* Sets the outputs of a task on a base problem, with the values in scratch memory. The blend may be
 * NULL, and is then the values themselves, which only the sum over all features can tell. */
static cpgd_status find_components(worker *w, field_adjoint *task)
{
    const problem each = with_fields(*w->problem, w->problem->fields);
    worker view = view_of(w, &each);
    task->fields = each.fields;
    TAKE(w->scratch, task->values, size_product(task->count, task->fields));
    field_adjoint rest = *task;
    rest.blend = task->blend ? task->blend : task->values;
    if (!each.model->adjoint_fields || !task->count)
        return field_by_field(&view, rest);
    if (!task->blend && task->gradients) {
        rest.gradients = NULL;
        TRY(all_fields_at_once(&view, rest));
        rest.gradients = task->gradients;
        rest.values = NULL;
    }
    return all_fields_at_once(&view, rest);
}

/* The same for a lifted problem, and its `g`. */
static cpgd_status components_of(worker *w, const double *g, field_adjoint *task)
{
    const problem base = base_problem(w->problem);
    worker view = base_view(w, &base);
    double *fields;
    TRY(cpgd__take_fields(w, 1, g, &fields));
    task->g = fields;
    return find_components(&view, task);
}

cpgd_status cpgd__lifted_adjoint(worker *w, size_t count, const double *points, const double *g,
                                 double *values, double *gradients)
{
    const size_t wide = w->problem->coordinates, size = amplitude_size(w->problem), c = wide - size;
    const arena_mark mark = mark_of(w->scratch);
    double *physical;
    TRY(cpgd__physical_points(w, count, points, &physical));
    SCRATCH(w->scratch, double, directions, count * size);
    copy_columns(count, size, points + c, wide, directions, size);
    field_adjoint v = {.count = count, .points = physical, .blend = directions};
    if (gradients)
        TAKE(w->scratch, v.gradients, count * c);
    TRY(components_of(w, g, &v));
    for (size_t i = 0; values && i < count; i++)
        values[i] = DENSE->dot(size, directions + i * size, v.values + i * size);
    if (gradients) {
        copy_columns(count, c, v.gradients, c, gradients, wide);
        copy_columns(count, size, v.values, size, gradients + c, wide);
    }
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__norm_adjoint(worker *w, size_t count, const double *points, const double *fields,
                               double *values, double *gradients)
{
    const arena_mark mark = mark_of(w->scratch);
    field_adjoint v = {.count = count, .points = points, .g = fields, .gradients = gradients};
    TRY(find_components(w, &v));
    for (size_t i = 0; values && i < count; i++)
        values[i] = -DENSE->dot(v.fields, v.values + i * v.fields, v.values + i * v.fields);
    for (size_t e = 0; gradients && e < count * w->problem->coordinates; e++)
        gradients[e] *= -2;
    cpgd__release(w->scratch, mark);
    return CPGD_OK;
}

cpgd_status cpgd__best_directions(worker *w, size_t count, const double *physical, const double *g,
                                  double *points, double *values)
{
    const size_t wide = w->problem->coordinates, size = amplitude_size(w->problem), c = wide - size;
    const arena_mark mark = mark_of(w->scratch);
    field_adjoint v = {.count = count, .points = physical};
    TRY(components_of(w, g, &v));
    copy_columns(count, c, physical, c, points, wide);
    for (size_t i = 0; i < count; i++) {
        double *direction = points + i * wide + c;
        for (size_t j = 0; j < size; j++)
            direction[j] = -v.values[i * size + j];
        const double norm = cpgd__normalise(size, direction);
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
