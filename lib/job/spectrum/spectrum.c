/* From a host's series to a solver. */
#include "job/spectrum/spectrum.h"

#include "model/damped/damped.h"
#include "model/sinusoid/sinusoid.h"

static const double largest_size = 1e100; /* of a number or its inverse, whose square must fit */

typedef struct sample {
    double time, value[2], error;
    size_t group, place;
} sample;

static int by_time(const void *first, const void *second)
{
    const sample *a = first, *b = second;
    if (a->time != b->time)
        return order_of(a->time, b->time);
    for (size_t part = 0; part < 2; part++)
        if (a->value[part] != b->value[part])
            return order_of(a->value[part], b->value[part]);
    return a->error != b->error ? order_of(a->error, b->error)
                                : order_of((double)a->group, (double)b->group);
}

static cpgd_status check_sample(size_t count, const sample *own)
{
    const size_t k = own->place;
    REQUIRE(fabs(own->time) <= largest_size,
            "`times[%zu]` is %g; it must be a number within 1e100 of 0.", k, own->time);
    REQUIRE(own->error >= 1 / largest_size && own->error <= largest_size,
            "`errors[%zu]` is %g; a standard error must be from 1e-100 to 1e100.", k, own->error);
    for (size_t part = 0; part < 2; part++)
        REQUIRE(fabs(own->value[part]) <= largest_size * MIN(own->error, 1),
                "`%s[%zu]` is %g; it must be a number within %g of 0.",
                part ? "imaginary" : "values", k, own->value[part],
                largest_size * MIN(own->error, 1));
    REQUIRE(own->group < count, "`groups[%zu]` is %zu, but there are only %zu samples.", k,
            own->group, count);
    return CPGD_OK;
}

static cpgd_status take_samples(cpgd_spectrum *self, sample *all)
{
    const size_t count = self->count, parts = self->parts;
    bool is_sorted = true;
    for (size_t k = 0; k < count; k++) {
        TRY(check_sample(count, all + k));
        is_sorted &= k == 0 || by_time(all + k - 1, all + k) <= 0;
        self->group_count = MAX(self->group_count, all[k].group + 1);
    }
    if (!is_sorted)
        qsort(all, count, sizeof *all, by_time);
    TRY(ALLOCATE(self->times, 2 * count + parts * (count + self->group_count)));
    TRY(ALLOCATE(self->groups, 2 * count));
    self->values = self->times + count;
    self->weights = self->values + parts * count;
    self->levels = self->weights + count;
    self->places = self->groups + count;
    for (size_t g = 0; g < parts * self->group_count; g++)
        self->levels[g] = NAN;
    for (size_t k = 0; k < count; k++) {
        for (size_t part = 0; part < parts; part++) {
            double *level = self->levels + all[k].group * parts + part;
            *level = isnan(*level) ? all[k].value[part] : *level;
            self->values[k * parts + part] = all[k].value[part] - *level;
        }
        self->times[k] = all[k].time - all[0].time;
        self->weights[k] = 1 / (all[k].error * all[k].error);
        self->groups[k] = all[k].group;
        self->places[k] = all[k].place;
    }
    for (size_t g = 0; g < self->group_count; g++)
        REQUIRE(!isnan(self->levels[g * parts]), "Group %zu of %zu has no sample.", g,
                self->group_count);
    self->start = all[0].time;
    self->span = self->times[count - 1];
    REQUIRE(self->span >= 1 / largest_size, "%s, which says nothing about frequencies.",
            count == 1 ? "There is only one sample" : "All samples have the same time");
    return CPGD_OK;
}

static cpgd_status make_model(cpgd_spectrum *self)
{
    if (self->most_decay == 0)
        return cpgd__sinusoid_model(self->parts, self->count, self->times, self->low, self->high,
                                    true, &self->model);
    const damped_series series = {self->count, self->parts, self->times, self->weights,
                                  self->step,  self->low,   self->high,  self->most_decay};
    return cpgd__damped_model(&series, &self->model);
}

cpgd_status cpgd_spectrum_new(size_t samples, const double *times, const double *values,
                              const double *errors, const size_t *groups, double low, double high,
                              cpgd_spectrum **out)
{
    return cpgd_spectrum_new_general(samples, times, values, NULL, errors, groups, low, high, 0,
                                     out);
}

cpgd_status cpgd_spectrum_new_general(size_t samples, const double *times, const double *values,
                                      const double *imaginary, const double *errors,
                                      const size_t *groups, double low, double high,
                                      double most_decay, cpgd_spectrum **out)
{
    REQUIRE_OUT(out);
    REQUIRE_COUNT(samples);
    REQUIRE_POINTER(times);
    REQUIRE_POINTER(values);
    OWNED(spectrum) *self = NULL;
    sample *all;
    TRY(ALLOCATE(self, 1));
    *self = (cpgd_spectrum){1,
                            .count = samples,
                            .is_weighted = errors != NULL,
                            .low = low,
                            .high = high,
                            .parts = imaginary ? 2 : 1,
                            .most_decay = most_decay};
    TRY(ALLOCATE(all, samples));
    for (size_t k = 0; k < samples; k++)
        all[k] = (sample){times[k],
                          {values[k], imaginary ? imaginary[k] : 0},
                          errors ? errors[k] : 1,
                          groups ? groups[k] : 0,
                          k};
    const cpgd_status status = take_samples(self, all);
    free(all); /* before the model takes its memory */
    TRY(status);
    TRY(cpgd__spectrum_band(self));
    TRY(make_model(self));
    *out = hand_over(&self);
    return CPGD_OK;
}

void cpgd_spectrum_free(cpgd_spectrum *spectrum)
{
    if (!spectrum || !let_go(&spectrum->references))
        return;
    cpgd_model_free(spectrum->model);
    free(spectrum->times);
    free(spectrum->groups);
    free(spectrum);
}

double cpgd_spectrum_property(const cpgd_spectrum *spectrum, cpgd_spectrum_key key)
{
    if (!spectrum || (unsigned)key > CPGD_SPECTRUM_MOST_DECAY)
        return NAN;
    return (double[]){spectrum->low,   spectrum->high, spectrum->nyquist,
                      spectrum->start, spectrum->span, spectrum->most_decay}[key];
}

cpgd_status cpgd__spectrum_loss(const cpgd_spectrum *self, const double *fit, cpgd_loss **out)
{
    const size_t features = self->count * self->parts;
    OWNED_ARRAY double *numbers = NULL;
    OWNED(loss) *squared = NULL;
    TRY(ALLOCATE(numbers, features));
    for (size_t k = 0; k < features; k++)
        numbers[k] = self->values[k] - (fit ? fit[k] : 0);
    TRY(cpgd_loss_squared(features, numbers, self->is_weighted ? &squared : out));
    for (size_t k = 0; k < features; k++)
        numbers[k] = self->weights[k / self->parts];
    return self->is_weighted ? cpgd_loss_weighted(squared, numbers, out) : CPGD_OK;
}

cpgd_status cpgd__spectrum_terms(const cpgd_spectrum *self, size_t degree, cpgd_solver *solver)
{
    REQUIRE(self->parts == 1 || !degree, "Complex samples have offsets, but no `trend`.");
    OWNED_ARRAY size_t *offsets = NULL;
    TRY(ALLOCATE(offsets, self->count * self->parts));
    for (size_t k = 0; k < self->count * self->parts; k++)
        offsets[k] = self->groups[k / self->parts] * self->parts + k % self->parts;
    TRY(cpgd_set_terms(solver, 0, NULL, NULL, NULL));
    TRY(cpgd_add_offsets(solver, self->group_count * self->parts, offsets));
    return degree ? cpgd_add_trend(solver, degree, self->times) : CPGD_OK;
}

cpgd_status cpgd__spectrum_check(const cpgd_spectrum *self, const cpgd_solver *solver,
                                 const cpgd_estimate *estimate)
{
    REQUIRE(self, "`spectrum` is NULL.");
    REQUIRE_POINTER(solver);
    REQUIRE(cpgd__problem_of(solver)->model == self->model,
            "The solver was not made from this spectrum.");
    REQUIRE(!estimate ||
                (cpgd_estimate_size(estimate, CPGD_ESTIMATE_FIT) == self->count * self->parts &&
                 cpgd_estimate_size(estimate, CPGD_ESTIMATE_POINTS) ==
                     self->model->coordinates * cpgd_estimate_size(estimate, CPGD_ESTIMATE_MASSES)),
            "The estimate holds no answer for this spectrum.");
    return CPGD_OK;
}

cpgd_status cpgd_spectrum_solver(const cpgd_spectrum *spectrum, size_t degree, double lambda,
                                 cpgd_solver **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(spectrum);
    OWNED(manifold) *manifold = NULL;
    OWNED(loss) *loss = NULL;
    OWNED(solver) *solver = NULL;
    TRY(spectrum->most_decay > 0
            ? cpgd__damped_manifold(spectrum->model, &manifold)
            : cpgd_manifold_sinusoid(spectrum->low, spectrum->high, &manifold));
    TRY(cpgd__spectrum_loss(spectrum, NULL, &loss));
    TRY(cpgd_solver_new(manifold, spectrum->model, loss, lambda, &solver));
    TRY(cpgd__spectrum_terms(spectrum, degree, solver));
    *out = hand_over(&solver);
    return CPGD_OK;
}
