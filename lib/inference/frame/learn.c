/* Each pass searches the sample with the present blur, and its sources correct that. The first
 * passes are tolerant: they take each peak for one source, of any width, so that several cannot
 * imitate a blur that is wrong. The last are strict, and resolve the blends that widened it. */
#include "inference/frame/learn.h"

#include "linalg/blas.h"
#include "model/blur/gaussian.h"
#include "simd/dense.h"
#include "inference/frame/tune.h"

enum { ENOUGH_WITNESSES = 100, FEW_WITNESSES = 4 };
enum { RIM_SPLINES = 2 * KNOTS_IN_A_WIDTH };
enum { TOLERANT_PASSES = 8, STRICT_PASSES = 5 };

static const double tolerant_spread = 0.3, tolerant_error = 0.15;

/* Without a start, widths are tried from the first on until one finds sources. */
static const double first_width = 1.4, next_width = 3, widths_in_a_frame = 8;
static const double least_width = 0.2, most_tilt = 0.8;
static const double sharper = 0.6; /* the true width may be this share of the present one */

static const double clear = 3;           /* standard errors that a correction needs */
static const double form_floor = 0.03;   /* no one source's form is trusted further */
static const double small_step = 0.02;   /* in a form: past it the pass is done again */
static const double small_slope = 0.3;   /* likewise in the slope, as a share */
static const double wing_size = 0.2;     /* beforehand, over 1 + radius^2 */
static const double clear_wings = 50;    /* in chi-squared, which noise passes once in 10,000 */

typedef struct learner {
    frame *frame;
    sample from;
    bool is_signal, learns_shape;
    const blur *measured;
    calibration *now;
    radial_blur *room; /* [2]: the present blur, and the same as a profile */
    double last_step;
    bool has_neighbours, frees_saturated;
    bool is_crowded; /* most peaks may be blends */
    size_t wanted; /* witnesses */
    evidence heard;
    reading *readings;
    size_t capacity;
} learner;

static void release(learner *self)
{
    free(self->heard.witnesses);
    free(self->heard.noise.slopes);
    free(self->readings);
    free(self->room);
}

void cpgd__blur_of_outline(bool is_signal, const outline *shape, radial_blur *room)
{
    if (shape->tilt != 0 || short_norm(SPLINES, shape->wings) > 0) {
        cpgd__radial_blur(is_signal, shape, room);
        return;
    }
    room->base = cpgd__gaussian_blur(is_signal, shape->widths);
    room->share = 0;
}

/* The glare is the error at which a source's stray light would match the rim of its wings. */
instrument cpgd__instrument_of(const calibration *learnt, const blur *b)
{
    const double rim = DENSE->largest(RIM_SPLINES, learnt->shape.wings + SPLINES - RIM_SPLINES);
    return (instrument){b, learnt->spread, learnt->error, learnt->slope, P(glare,15) * rim};
}

static cpgd_status hear_sample(learner *self, bool is_tolerant)
{
    const calibration *now = self->now;
    const bool frees_width = is_tolerant && self->learns_shape;
    frame *f = self->frame;
    const blur *b = self->measured ? self->measured : &self->room->base;
    if (!self->measured)
        cpgd__blur_of_outline(self->is_signal, &now->shape, self->room);
    if (frees_width)
        cpgd__radial_blur(self->is_signal, &now->shape, self->room + 1);
    const evidence last = self->heard;
    self->heard = (evidence){last.witnesses, .capacity = last.capacity, .frees_saturated = self->frees_saturated, .noise = {last.noise.slopes, .capacity = last.noise.capacity}};
    const double width = (frees_width ? sharper : 1) * narrowest_width(b);
    for (size_t piece = 0; self->heard.count < self->wanted; piece++) {
        bool exists, is_done;
        TRY(self->from.load(self->from.context, piece, width, f, &exists));
        if (!exists)
            break;
        if (!isnan(f->settings.noise))
            self->now->slope = 0;
        if (isnan(now->slope))
            TRY(cpgd__guess_slope(&f->scratch, pixels_of(f), &self->now->slope));
        f->by = cpgd__instrument_of(now, b);
        f->by.spread = frees_width ? tolerant_spread : now->spread;
        f->by.error = is_tolerant ? tolerant_error : now->error;
        f->by.slope = MAX(now->slope, f->settings.least_slope);
        f->settings.is_sample = true;
        f->settings.holds_width = !self->learns_shape;
        TRY(cpgd__find_sources(f, &is_done));
        TRY(cpgd__hear_frame(f, frees_width ? self->room + 1 : NULL, &self->heard));
    }
    self->now->witnesses = self->heard.count;
    return RESERVE(self->readings, self->capacity, self->heard.count + 1);
}

static reading consensus_of(learner *self, size_t offset, double floor)
{
    for (size_t i = 0; i < self->heard.count; i++)
        memcpy(self->readings + i, (const char *)(self->heard.witnesses + i) + offset, sizeof(reading));
    return cpgd__consensus(self->heard.count, self->readings, floor * floor);
}

#define CONSENSUS(self, member, floor) consensus_of(self, offsetof(witness, member), floor)

static double if_clear(reading r)
{
    return r.value * r.value > clear * clear * r.variance ? r.value : 0;
}

/* The variance of the witnesses' readings about `centre`, beyond their noise. */
static double scatter_of(learner *self, size_t offset, double centre)
{
    for (size_t i = 0; i < self->heard.count; i++) {
        reading r;
        memcpy(&r, (const char *)(self->heard.witnesses + i) + offset, sizeof r);
        self->readings[i] = (reading){(r.value - centre) * (r.value - centre) / r.variance, r.variance};
    }
    return cpgd__excess_variance(self->heard.count, self->readings, 1, 0.4, FEW_WITNESSES - 1);
}

#define SCATTER(self, member, centre) scatter_of(self, offsetof(witness, member), centre)

/* Blends are elongated too, but each in its own way. Sets steps[2], of the stretch and the shear. */
static void find_elongation(learner *self, double *steps)
{
    steps[0] = steps[1] = 0;
    if (self->is_signal || self->heard.count < 2)
        return;
    const reading stretch = CONSENSUS(self, stretch, form_floor), shear = CONSENSUS(self, shear, form_floor);
    const double scatter = SCATTER(self, stretch, stretch.value) + SCATTER(self, shear, shear.value);
    DBG("   stretch %.4f(%.4f) shear %.4f(%.4f) scatter %.4f\n", stretch.value, sqrt(stretch.variance), shear.value, sqrt(shear.variance), sqrt(scatter));
    if (stretch.value * stretch.value + shear.value * shear.value < MAX(scatter, self->is_crowded ? form_floor * form_floor : 0))
        return;
    for (size_t i = 0; i < self->heard.count && self->heard.count < FEW_WITNESSES; i++) {
        const witness *w = self->heard.witnesses + i;
        const double apart = hypot(w->stretch.value - stretch.value, w->shear.value - shear.value);
        if (apart > clear * sqrt(w->stretch.variance + form_floor * form_floor))
            return;
    }
    steps[0] = if_clear(stretch);
    steps[1] = if_clear(shear);
}

/* A blend keeps the blur's width across its own direction, so that is taken for each size. */
static void discount_blends(learner *self, const double *steps)
{
    for (witness *w = self->heard.witnesses; w < self->heard.witnesses + self->heard.count; w++) {
        const double stretch = w->stretch.value - steps[0], shear = w->shear.value - steps[1];
        const double own = MAX(stretch * stretch + shear * shear - P(disc,2) * (w->stretch.variance + w->shear.variance), 0);
        w->size.value -= sqrt(own);
        w->size.variance += own * P(ownvar,0.25);
    }
}

static void judge_crowding(learner *self)
{
    const evidence *heard = &self->heard;
    const double scatter = self->is_signal ? 1 : SCATTER(self, stretch, CONSENSUS(self, stretch, form_floor).value) + SCATTER(self, shear, CONSENSUS(self, shear, form_floor).value);
    self->has_neighbours = heard->count >= FEW_WITNESSES && (double)heard->crowded > P(crowdshare,0.5) * (double)heard->sources;
    self->is_crowded = self->has_neighbours && scatter > P(crowdsc,0.03) * P(crowdsc,0.03);
}

static void keep_lone(evidence *heard)
{
    size_t kept = 0;
    for (size_t i = 0; i < heard->count; i++)
        if (heard->witnesses[i].is_lone)
            heard->witnesses[kept++] = heard->witnesses[i];
    heard->count = kept >= 16 ? kept : 0;
}

/* Returns the largest of its steps. */
static double correct_outline(learner *self, bool is_tolerant)
{
    outline *shape = &self->now->shape;
    double steps[2];
    find_elongation(self, steps);
    if (is_tolerant || 1)
        discount_blends(self, steps);
    self->frees_saturated = true;
    for (size_t i = 0; i < self->heard.count; i++)
        self->frees_saturated &= self->heard.witnesses[i].is_saturated;
    for (size_t i = 0; i < self->heard.count && !self->frees_saturated; i++)
        if (self->heard.witnesses[i].is_saturated)
            self->heard.witnesses[i].size.variance = UNSEEN;
    const reading size = CONSENSUS(self, size, form_floor);
    const double damping = !is_tolerant && self->is_crowded ? 1 - P(damp,0.5) * (double)self->heard.blended / (double)self->heard.sources : 1;
    if (self->is_crowded && !is_tolerant)
        keep_lone(&self->heard);
    const double step = (size.value * self->last_step < 0 ? 0.5 : 1) * damping * if_clear(size), spread = sqrt(SCATTER(self, size, size.value));
    DBG("   size %.4f(%.4f) spread %.4f\n", size.value, sqrt(size.variance), spread);
    self->now->spread = self->heard.count < FEW_WITNESSES ? 0 : MIN(spread, tolerant_spread);
    self->last_step = step;
    shape->widths[ALONG_Y] = MAX(shape->widths[ALONG_Y] * exp(step + steps[0]), least_width);
    shape->widths[ALONG_X] = MAX(shape->widths[ALONG_X] * exp(step - steps[0]), least_width);
    shape->tilt = MIN(MAX(tanh(atanh(shape->tilt) + 2 * steps[1]), -most_tilt), most_tilt);
    return MAX(fabs(step), MAX(fabs(steps[0]), fabs(steps[1])));
}

/* One Gauss-Newton step, if the sources clearly ask for it. */
static bool correct_wings(learner *self)
{
    double *wings = self->now->shape.wings, *information = self->heard.wing_information;
    double step[SPLINES], scores[SPLINES];
    for (size_t m = 0; m < SPLINES; m++) {
        const double radius = (double)m / KNOTS_IN_A_WIDTH, size = wing_size / (1 + radius * radius);
        information[m * (SPLINES + 1)] = (1 + 1e-9) * information[m * (SPLINES + 1)] + 1 / (size * size);
        scores[m] = step[m] = self->heard.wing_scores[m] - wings[m] / (size * size);
    }
    /* The masses and widths would follow a change along these, and drift off with it. */
    double moments[2 * SPLINES];
    cpgd__spline_moments(self->is_signal, moments);
    const double stiffness = 1e4 * DENSE->largest((size_t)SPLINES * SPLINES, information);
    for (size_t e = 0; e < (size_t)2 * SPLINES; e++)
        DENSE->add_scaled(SPLINES, stiffness * moments[e], moments + e / SPLINES * SPLINES, information + e % SPLINES * SPLINES);
    if (!cpgd__cholesky(SPLINES, information))
        return false;
    cpgd__cholesky_solve(SPLINES, information, 1, step);
    DBG("   wings gain %.1f\n", short_dot(SPLINES, step, scores));
    if (!(short_dot(SPLINES, step, scores) > clear_wings))
        return false;
    for (size_t m = 0; m < SPLINES; m++)
        wings[m] += step[m];
    return true;
}

/* Returns whether it changed by much. */
static bool correct_slope(learner *self)
{
    if (!isnan(self->frame->settings.noise))
        return false;
    const double before = self->frame->by.slope, slope = cpgd__slope_of(&self->heard.noise);
    self->now->slope = MAX(slope, self->frame->settings.least_slope);
    return fabs(self->now->slope - before) > small_slope * MAX(self->now->slope, before);
}

/* Where sources are crowded, most elongated ones are blends, and only lopsided ones show an error. */
static void measure_error(learner *self)
{
    const evidence *heard = &self->heard;
    const bool counts_elongation = !self->is_signal && heard->count >= FEW_WITNESSES &&
                                   !self->is_crowded;
    const size_t modes = self->is_signal ? 1 : SHAPE_MODES - (counts_elongation ? STRETCH_MODE : LOPSIDED_MODES);
    for (size_t i = 0; i < heard->count; i++) {
        const witness *w = heard->witnesses + i;
        self->readings[i] = (reading){w->lopsided + (counts_elongation ? w->uneven : 0), (double)modes / w->score};
    }
    const double known = self->measured ? self->measured->error : 0;
    self->now->error = MAX(MIN(sqrt(cpgd__excess_variance(heard->count, self->readings, modes, self->has_neighbours ? P(lowq,0.15) : 0.4, 0)), tolerant_error), MAX(known, LEAST_BLUR_ERROR));
}

/* Returns whether another pass of the kind would change much. */
static bool correct(learner *self, bool is_tolerant)
{
    const double error = self->now->error;
    const double spread = self->now->spread;
    if (is_tolerant)
        judge_crowding(self);
    bool has_changed = !(is_tolerant && self->is_crowded) && correct_slope(self);
    if (!is_tolerant && self->is_crowded && !self->learns_shape)
        keep_lone(&self->heard);
    if (self->learns_shape) {
        const double step = correct_outline(self, is_tolerant);
        has_changed |= step > (!self->is_crowded ? small_step : is_tolerant ? P(crowdstep,0.1) : 0.01);
        has_changed |= is_tolerant && step < 0.1 && correct_wings(self);
    }
    measure_error(self);
    DBG("pass %d: n %zu of %zu (%zu crowded) widths %.4f %.4f tilt %.3f spread %.3f error %.4f slope %.4g\n", is_tolerant, self->heard.count, self->heard.sources, self->heard.crowded, self->now->shape.widths[0], self->now->shape.widths[1], self->now->shape.tilt, self->now->spread, self->now->error, self->now->slope);
    return has_changed || (!is_tolerant && (self->now->error < error / 2 || self->now->spread > 1.3 * spread));
}

static cpgd_status make_passes(learner *self, bool is_tolerant, bool is_heard)
{
    const int most = is_tolerant ? TOLERANT_PASSES : STRICT_PASSES;
    for (int pass = 0; pass < most; pass++) {
        TRY(pass || !is_heard ? hear_sample(self, is_tolerant) : CPGD_OK);
        if (!correct(self, is_tolerant))
            return CPGD_OK;
    }
    if (is_tolerant)
        self->now->error = MAX(self->now->error, 0.03);
    return CPGD_OK;
}

static cpgd_status find_scale(learner *self)
{
    double *widths = self->now->shape.widths;
    const frame *f = self->frame;
    for (;;) {
        TRY(hear_sample(self, true));
        const size_t side = self->is_signal ? f->width : MIN(f->height, f->width);
        if (self->heard.count)
            return CPGD_OK;
        widths[0] = widths[1] *= next_width;
        if (widths[0] * widths_in_a_frame > (double)side)
            break;
    }
    widths[0] = widths[1] = first_width;
    return hear_sample(self, true);
}

/* A few peaks cannot tell a wrong blur from a blend. The user's width then stands if it explains
 * each by at most a few sources of that width. */
static cpgd_status start_stands(learner *self, bool *stands)
{
    const size_t peaks = self->heard.sources;
    const calibration before = *self->now;
    double steps[2];
    find_elongation(self, steps);
    if (steps[0] != 0 || steps[1] != 0)
        return CPGD_OK;
    for (int pass = 0; pass < STRICT_PASSES; pass++) {
        TRY(hear_sample(self, false));
        if (!correct_slope(self))
            break;
    }
    measure_error(self);
    *stands = self->heard.sources <= (FEW_WITNESSES - 1) * peaks && self->now->error == LEAST_BLUR_ERROR;
    for (size_t i = 0; i < self->heard.count; i++)
        *stands &= !self->heard.witnesses[i].is_odd;
    if (*stands)
        return CPGD_OK;
    *self->now = before;
    return hear_sample(self, true);
}

static cpgd_status learn_from(frame *f, sample from, prior_blur known, calibration *out)
{
    const double start = known.width;
    SCOPED(release) learner self = {f, from, known.is_signal, !known.measured && !known.is_held, known.measured, .now = out, .wanted = ENOUGH_WITNESSES};
    f->by.slope = f->settings.least_slope = 0;
    const double width = isnan(start) ? first_width : start;
    *out = (calibration){.shape.widths = {width, width}, .error = LEAST_BLUR_ERROR, .slope = NAN};
    TRY(ALLOCATE(self.room, 2));
    TRY(self.learns_shape && isnan(start) ? find_scale(&self) : hear_sample(&self, true));
    bool stands = false;
    if (self.learns_shape && !isnan(start) && self.heard.count && self.heard.count < FEW_WITNESSES)
        TRY(start_stands(&self, &stands));
    if (stands)
        return CPGD_OK;
    TRY(make_passes(&self, true, true));
    if (self.is_crowded) {
        out->error = LEAST_BLUR_ERROR;
        out->spread = 0;
        self.wanted *= (size_t)P(more,3);
    } else if (self.heard.count < FEW_WITNESSES || (out->error == LEAST_BLUR_ERROR && out->spread == 0)) {
        return CPGD_OK;
    }
    return make_passes(&self, false, false);
}

cpgd_status cpgd__learn(frame *f, sample from, prior_blur known, calibration *out)
{
    REQUIRE(known.measured || !known.is_held || !isnan(known.width), "`hold_sigma` needs a `sigma` to hold.");
    TRY(learn_from(f, from, known, out));
    const double *widths = out->shape.widths, widening = MIN(widths[known.is_signal], widths[1]) / known.width;
    if (!(widening > 1.6 && (out->error > 0.05 || out->spread > 0.15 || out->witnesses == 0 || widening > 3)))
        return CPGD_OK;
    known.is_held = true;
    return learn_from(f, from, known, out);
}
