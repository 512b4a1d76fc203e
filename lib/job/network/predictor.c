/* A trained network. It predicts row by row, since the last bits of a matrix product depend on
 * where in it a row stands. */
#include "job/network/predictor.h"

#include "model/network/network.h"
#include "simd/dense.h"
#include "simd/softmax.h"

#include <math.h>

enum { MOST_INPUTS = 4096 };

struct cpgd_predictor {
    const activation_kernels *kernels;
    cpgd_goal goal;
    size_t inputs, outputs, units;
    size_t lengths[ARRAYS];
    double *arrays[ARRAYS];
};

cpgd_status cpgd__require_network_shape(cpgd_goal goal, size_t inputs)
{
    REQUIRE(goal == CPGD_REGRESSION || goal == CPGD_CLASSIFICATION,
            "`goal` is %d, which is neither CPGD_REGRESSION nor CPGD_CLASSIFICATION.", (int)goal);
    REQUIRE(inputs >= 1 && inputs <= MOST_INPUTS, "There are %zu inputs; a network takes 1 to %d.",
            inputs, MOST_INPUTS);
    return CPGD_OK;
}

cpgd_status cpgd__require_classes(size_t classes)
{
    REQUIRE(classes >= 2 && classes <= CPGD_MOST_CLASSES,
            "There are %zu classes; a network takes 2 to %d.", classes, CPGD_MOST_CLASSES);
    return CPGD_OK;
}

void cpgd__standardise(size_t inputs, const double *centres, const double *scales, const double *x,
                       double *z)
{
    for (size_t c = 0; c < inputs; c++)
        z[c] = scales[c] > 0 ? (x[c] - centres[c]) / scales[c] : 0;
    z[inputs] = 1;
}

static cpgd_status fill(cpgd_predictor *self, const double *const *given)
{
    static const char *const names[] = {"centres", "scales", "linear", "weights", "masses"};
    for (size_t a = 0; a < ARRAYS; a++) {
        TRY(cpgd__require_finite(self->lengths[a], given[a], names[a]));
        TRY(ALLOCATE(self->arrays[a], self->lengths[a]));
        COPY(self->arrays[a], given[a], self->lengths[a]);
    }
    REQUIRE(DENSE->least(self->inputs, given[SCALES]) >= 0, "One of the `scales` is negative.");
    return CPGD_OK;
}

cpgd_status cpgd__predictor_new(network_shape shape, size_t units,
                                const double *const arrays[ARRAYS], cpgd_predictor **out)
{
    const size_t inputs = shape.inputs, outputs = shape.outputs;
    const activation_kernels *kernels;
    TRY(cpgd__activation_kernels(shape.activation, &kernels));
    TRY(cpgd__require_network_shape(shape.goal, inputs));
    REQUIRE(units <= LARGEST_COUNT, "`units` is %zu; the limit is %zu.", units, LARGEST_COUNT);
    cpgd_predictor *self;
    TRY(ALLOCATE(self, 1));
    *self = (cpgd_predictor){
        kernels,
        shape.goal,
        inputs,
        outputs,
        units,
        .lengths = {inputs, inputs, outputs * (inputs + 1), units * (inputs + 1), units * outputs}};
    const cpgd_status status = fill(self, arrays);
    if (status == CPGD_OK)
        *out = self;
    else
        cpgd_predictor_free(self);
    return status;
}

cpgd_status cpgd_predictor_new(cpgd_activation activation, cpgd_goal goal, size_t inputs,
                               const double *centres, const double *scales, const double *linear,
                               size_t units, const double *weights, const double *masses,
                               cpgd_predictor **out)
{
    REQUIRE_OUT(out);
    return cpgd__predictor_new((network_shape){activation, goal, inputs, 1}, units,
                               (const double *[]){centres, scales, linear, weights, masses}, out);
}

cpgd_status cpgd_predictor_with_classes(cpgd_activation activation, size_t classes, size_t inputs,
                                        const double *centres, const double *scales,
                                        const double *linear, size_t units, const double *weights,
                                        const double *masses, cpgd_predictor **out)
{
    REQUIRE_OUT(out);
    TRY(cpgd__require_classes(classes));
    return cpgd__predictor_new((network_shape){activation, CPGD_CLASSIFICATION, inputs, classes},
                               units, (const double *[]){centres, scales, linear, weights, masses},
                               out);
}

void cpgd_predictor_free(cpgd_predictor *predictor)
{
    for (size_t a = 0; predictor && a < ARRAYS; a++)
        free(predictor->arrays[a]);
    free(predictor);
}

size_t cpgd_predictor_units(const cpgd_predictor *predictor)
{
    return predictor ? predictor->units : 0;
}

size_t cpgd_predictor_outputs(const cpgd_predictor *predictor)
{
    return predictor ? predictor->outputs : 0;
}

cpgd_status cpgd_predictor_get(const cpgd_predictor *predictor, size_t capacity, double *centres,
                               double *scales, double *linear, double *weights, double *masses)
{
    REQUIRE_POINTER(predictor);
    REQUIRE_CAPACITY(capacity, predictor->units, "units");
    double *const wanted[] = {centres, scales, linear, weights, masses};
    for (size_t a = 0; a < ARRAYS; a++)
        if (wanted[a])
            COPY(wanted[a], predictor->arrays[a], predictor->lengths[a]);
    return CPGD_OK;
}

static void combine_units(const cpgd_predictor *self, const double *hidden, double *f)
{
    const size_t outputs = self->outputs;
    if (outputs == 1)
        *f = DENSE->dot(self->units, self->arrays[MASSES], hidden);
    else
        DENSE->multiply(1, outputs, self->units, hidden, 0, self->arrays[MASSES], outputs, f, 0);
}

/* Replaces f by the prediction. */
static void apply_link(const cpgd_predictor *self, double *f)
{
    if (!isfinite(DENSE->largest(self->outputs, f)))
        for (size_t c = 0; c < self->outputs; c++)
            f[c] = NAN;
    else if (self->outputs > 1)
        SOFTMAX->probabilities(self->outputs, 1, f, f);
    else if (self->goal == CPGD_CLASSIFICATION)
        *f = 1 / (1 + exp(-*f));
}

/* `room` holds z, and then twice the `padded` units. */
static void predict_row(const cpgd_predictor *self, const double *x, size_t padded, double *room,
                        double *out)
{
    const size_t width = self->inputs + 1;
    double *z = room, *hidden = z + width, *unused = hidden + padded;
    cpgd__standardise(self->inputs, self->arrays[CENTRES], self->arrays[SCALES], x, z);
    for (size_t i = 0; i < self->units; i++)
        hidden[i] = DENSE->dot(width, self->arrays[WEIGHTS] + i * width, z);
    self->kernels->activate(padded, hidden, 0, unused);
    combine_units(self, hidden, out);
    for (size_t c = 0; c < self->outputs; c++)
        out[c] += DENSE->dot(width, self->arrays[LINEAR] + c * width, z);
    apply_link(self, out);
}

cpgd_status cpgd_predict(const cpgd_predictor *predictor, size_t samples, const double *x,
                         double *predictions)
{
    REQUIRE_POINTER(predictor);
    REQUIRE(!samples || (x && predictions), "`x` or `predictions` is NULL.");
    TRY(cpgd__require_length(size_product(samples, predictor->inputs), "x"));
    const size_t padded = ACTIVATION_PADDING * divide_up(predictor->units, ACTIVATION_PADDING);
    double *room;
    TRY(ALLOCATE(room, predictor->inputs + 1 + 2 * padded));
    for (size_t k = 0; k < samples; k++)
        predict_row(predictor, x + k * predictor->inputs, padded, room,
                    predictions + k * predictor->outputs);
    free(room);
    return CPGD_OK;
}
