/* Each pass searches the sample with the present blur, and its sources correct that. The first
 * passes are tolerant: they take each peak for one source, of any width, so that several cannot
 * imitate a blur that is wrong. The last are strict, and resolve the blends that widened it. */
#include "inference/frame/learn.h"

#include "inference/frame/witnesses.h"
#include "model/blur/gaussian.h"
#include "simd/dense.h"

enum { ENOUGH_WITNESSES = 100, ENOUGH_IN_A_CROWD = 300 };
enum { TOLERANT_PASSES = 8, STRICT_PASSES = 5 };

static const double tolerant_spread = 0.3, tolerant_error = 0.15;
static const double unsettled_error = 0.03; /* of a blur that the passes have not settled */
static const double sharper = 0.6; /* the true width may be this share of a tolerant pass's */

/* Without a start, widths are tried from the first on until one finds sources. */
static const double first_width = 1.4, next_width = 3, widths_in_a_frame = 8;
static const double least_width = 0.2, most_tilt = 0.8;

/* Steps in the form past which a pass is done again: usually, and in a crowd for a tolerant and for
 * a strict one. Wings are read only after a step under the second. */
static const double small_step = 0.02, rough_step = 0.1, crowded_step = 0.01;
/* Likewise a change in the slope, as a share, and factors on the error and the spread. */
static const double small_slope = 0.3, smaller_error = 0.5, larger_spread = 1.3;
/* A blended source's width makes up for its neighbours' too, and so overshoots by about this share.
 */
static const double blend_overshoot = 0.5;

/* A frame may be packed past this share of rough cells. An array's sources are nearly all clear.
 * The user's width stands up to this factor over that of the correlation. */
static const double packed_share = 0.5, clear_share = 0.8, packed_margin = 1.1;

/* Haze can pass for wide sources. A blur so much wider than the user's must fit within this error
 * and spread, and one that is wider than the last factor is never taken. */
static const double suspect_widening = 1.6, suspect_error = 0.05, suspect_spread = 0.15,
                    most_widening = 3;

/* The glare is the error whose stray light matches the outermost wings, at this factor on them. */
enum { RIM_SPLINES = 2 * KNOTS_IN_A_WIDTH };
static const double rim_factor = 15;

typedef struct learner {
    frame *frame;
    sample from;
    prior_blur known;
    calibration *now;
    size_t wanted;     /* witnesses */
    radial_blur *room; /* [2]: the present blur, and the same as a profile */
    evidence seen;
    witness_set found;
    size_t capacity; /* of its work */
    double last_step;
    bool frees_saturated;
} learner;

static void release(learner *self)
{
    cpgd__free_evidence(&self->seen);
    free(self->found.work);
    free(self->room);
}

static bool learns_shape(const learner *self)
{
    return !self->known.measured && !self->known.is_held;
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

instrument cpgd__instrument_of(const calibration *learnt, const blur *b)
{
    const double rim = DENSE->largest(RIM_SPLINES, learnt->shape.wings + SPLINES - RIM_SPLINES);
    return (instrument){b, learnt->spread, learnt->error, rim_factor * rim, learnt->slope};
}

static cpgd_status search_piece(learner *self, const blur *b, bool is_tolerant)
{
    frame *f = self->frame;
    calibration *now = self->now;
    if (isnan(now->slope) && isnan(f->settings.noise))
        TRY(cpgd__guess_slope(&f->scratch, pixels_of(f), &now->slope));
    now->slope = fmax(now->slope, f->settings.least_slope);
    f->by = cpgd__instrument_of(now, b);
    f->by.spread = is_tolerant && learns_shape(self) ? tolerant_spread : now->spread;
    f->by.error = is_tolerant ? tolerant_error : now->error;
    f->settings.is_sample = true;
    f->settings.holds_width = !learns_shape(self);
    TRY(cpgd__find_sources(f, &(bool){false}));
    return cpgd__examine_frame(f, &self->seen);
}

static cpgd_status search_sample(learner *self, bool is_tolerant)
{
    const bool frees_shape = is_tolerant && learns_shape(self);
    const blur *b = self->known.measured ? self->known.measured : &self->room->base;
    cpgd__clear_evidence(&self->seen);
    cpgd__blur_of_outline(self->known.is_signal, &self->now->shape, self->room);
    if (frees_shape)
        cpgd__radial_blur(self->known.is_signal, &self->now->shape, self->room + 1);
    self->seen.wings.profile = frees_shape ? self->room + 1 : NULL;
    self->seen.wings.frees_saturated = self->frees_saturated;
    const double width = (frees_shape ? sharper : 1) * narrowest_width(b);
    bool exists = true;
    for (size_t piece = 0; exists && self->seen.count < self->wanted; piece++) {
        TRY(self->from.load(self->from.context, piece, width, self->frame, &exists));
        TRY(exists ? search_piece(self, b, is_tolerant) : CPGD_OK);
    }
    self->found.witnesses = self->seen.witnesses;
    self->now->witnesses = self->found.count = self->seen.count;
    return RESERVE(self->found.work, self->capacity, self->seen.count + 1);
}

/* Returns the largest of its steps. One that turns back is halved. */
static double correct_outline(learner *self, bool is_resolved, double *size)
{
    outline *shape = &self->now->shape;
    double steps[2];
    cpgd__shared_elongation(&self->found, steps);
    const reading shared = cpgd__shared_size(&self->found, steps);
    double step = cpgd__if_clear(shared) / (shared.value * self->last_step < 0 ? 2 : 1);
    if (is_resolved && self->seen.sources)
        step *= 1 - blend_overshoot * (double)self->seen.blended / (double)self->seen.sources;
    *size = shared.value;
    self->last_step = step;
    self->frees_saturated = cpgd__all_saturated(&self->found);
    shape->widths[ALONG_Y] = MAX(shape->widths[ALONG_Y] * exp(step + steps[0]), least_width);
    shape->widths[ALONG_X] = MAX(shape->widths[ALONG_X] * exp(step - steps[0]), least_width);
    shape->tilt = MIN(MAX(tanh(atanh(shape->tilt) + 2 * steps[1]), -most_tilt), most_tilt);
    return MAX(fabs(step), MAX(fabs(steps[0]), fabs(steps[1])));
}

/* Returns whether it changed by much. */
static bool correct_slope(learner *self)
{
    const frame_settings *given = &self->frame->settings;
    const double before = self->now->slope;
    if (!isnan(given->noise))
        return false;
    self->now->slope = fmax(cpgd__slope_of(&self->seen.noise), given->least_slope);
    return fabs(self->now->slope - before) > small_slope * MAX(self->now->slope, before);
}

static void measure_error(learner *self)
{
    const double known = self->known.measured ? self->known.measured->error : 0;
    self->now->error =
        fmax(fmin(cpgd__blur_error(&self->found), tolerant_error), MAX(known, LEAST_BLUR_ERROR));
}

/* Returns whether another pass of the kind would change much. In a crowd, a tolerant pass leaves so
 * much unexplained that it says nothing of the noise. */
static bool correct(learner *self, bool is_tolerant)
{
    calibration *now = self->now;
    const double error = now->error, spread = now->spread;
    if (is_tolerant)
        cpgd__judge_crowding(&self->found, &self->seen);
    const bool is_crowded = self->found.is_crowded, is_resolved = is_crowded && !is_tolerant;
    bool has_changed = !(is_tolerant && is_crowded) && correct_slope(self);
    double size = 0;
    const double step = learns_shape(self) ? correct_outline(self, is_resolved, &size) : 0;
    has_changed |= step > (!is_crowded ? small_step : is_tolerant ? rough_step : crowded_step);
    if (self->seen.wings.profile && step < rough_step)
        has_changed |=
            cpgd__correct_wings(&self->seen.wings, self->known.is_signal, now->shape.wings);
    if (is_resolved)
        cpgd__keep_lone(&self->found);
    now->spread =
        learns_shape(self) ? fmin(cpgd__size_spread(&self->found, size), tolerant_spread) : 0;
    measure_error(self);
    return has_changed || (!is_tolerant && (now->error < smaller_error * error ||
                                            now->spread > larger_spread * spread));
}

/* The sample has been searched for the first of them. */
static cpgd_status make_passes(learner *self, bool is_tolerant)
{
    for (int pass = 1; correct(self, is_tolerant); pass++) {
        if (pass == (is_tolerant ? TOLERANT_PASSES : STRICT_PASSES)) {
            self->now->error = MAX(self->now->error, is_tolerant ? unsettled_error : 0);
            break;
        }
        TRY(search_sample(self, is_tolerant));
    }
    return CPGD_OK;
}

static cpgd_status find_scale(learner *self)
{
    double *widths = self->now->shape.widths;
    const frame *f = self->frame;
    const size_t side = self->known.is_signal ? f->width : MIN(f->height, f->width);
    while (!self->seen.count && *widths * next_width * widths_in_a_frame <= (double)side) {
        widths[0] = widths[1] *= next_width;
        TRY(search_sample(self, true));
    }
    if (self->seen.count || *widths == first_width)
        return CPGD_OK;
    widths[0] = widths[1] = first_width;
    return search_sample(self, true);
}

/* A few peaks cannot tell a wrong blur from a blend. The user's width then stands if it explains
 * each by at most a few sources of that width, unless they are all elongated alike. */
static cpgd_status test_start(learner *self, bool *stands)
{
    const size_t peaks = self->seen.sources;
    const calibration before = *self->now;
    double steps[2];
    cpgd__shared_elongation(&self->found, steps);
    if (!self->seen.count || self->seen.count >= FEW_WITNESSES || steps[0] != 0 || steps[1] != 0)
        return CPGD_OK;
    int pass = 0;
    do
        TRY(search_sample(self, false));
    while (correct_slope(self) && ++pass < STRICT_PASSES);
    measure_error(self);
    *stands = self->seen.sources < FEW_WITNESSES * peaks && self->now->error == LEAST_BLUR_ERROR;
    for (size_t i = 0; i < self->seen.count; i++)
        *stands &= !self->seen.witnesses[i].has_own_width;
    if (*stands)
        return CPGD_OK;
    *self->now = before;
    return search_sample(self, true);
}

/* A tolerant pass cannot explain a frame that is packed with sources, and gives it to the
 * background. Unless it has found a regular array, the pixels' own correlation then gives the
 * start. */
static cpgd_status test_packing(learner *self, bool *is_packed)
{
    frame *f = self->frame;
    const witness_set *found = &self->found;
    double width = NAN, *widths = self->now->shape.widths;
    cpgd__judge_crowding(&self->found, &self->seen);
    const bool is_array = found->is_accompanied && !found->is_crowded &&
                          (double)found->count >= clear_share * (double)self->seen.sources;
    if (!is_array && f->is_scored && f->rough_share > packed_share)
        TRY(cpgd__packed_width(&f->scratch, pixels_of(f), &width));
    *is_packed = width > 0;
    if (*is_packed && learns_shape(self))
        widths[0] = widths[1] =
            isnan(self->known.width) ? width : MIN(*widths, packed_margin * width);
    self->found.is_crowded |= *is_packed;
    self->found.is_accompanied |= *is_packed;
    return CPGD_OK;
}

static cpgd_status learn_from(frame *f, sample from, prior_blur known, calibration *out)
{
    SCOPED(release)
    learner self = {f, from, known, out, ENOUGH_WITNESSES, .found.is_signal = known.is_signal};
    self.found.holds_width = !learns_shape(&self);
    const bool has_start = !isnan(known.width);
    const double width = has_start ? known.width : first_width;
    bool stands = false, is_packed;
    *out = (calibration){.shape.widths = {width, width}, .error = LEAST_BLUR_ERROR, .slope = NAN};
    TRY(ALLOCATE(self.room, 2));
    TRY(search_sample(&self, true));
    TRY(test_packing(&self, &is_packed));
    if (learns_shape(&self) && !is_packed)
        TRY(has_start ? test_start(&self, &stands) : find_scale(&self));
    if (stands)
        return CPGD_OK;
    TRY(is_packed ? CPGD_OK : make_passes(&self, true));
    if (self.found.is_crowded) { /* whose blends have passed for errors and for a spread */
        out->error = LEAST_BLUR_ERROR;
        out->spread = 0;
        self.wanted = ENOUGH_IN_A_CROWD;
    } else if (self.seen.count < FEW_WITNESSES ||
               (out->error == LEAST_BLUR_ERROR && out->spread == 0)) {
        return CPGD_OK;
    }
    TRY(search_sample(&self, false));
    return make_passes(&self, false);
}

cpgd_status cpgd__learn(frame *f, sample from, prior_blur known, calibration *out)
{
    REQUIRE(known.measured || !known.is_held || !isnan(known.width),
            "`hold_sigma` needs a `sigma` to hold.");
    TRY(learn_from(f, from, known, out));
    const double *widths = out->shape.widths;
    const double widening = MIN(widths[known.is_signal], widths[ALONG_X]) / known.width;
    const bool is_poor =
        out->error > suspect_error || out->spread > suspect_spread || !out->witnesses;
    known.is_held = widening > (is_poor ? suspect_widening : most_widening);
    TRY(known.is_held ? learn_from(f, from, known, out) : CPGD_OK);
    out->slope = isnan(out->slope) ? 0 : out->slope; /* as after a sample without any pixel */
    return CPGD_OK;
}
