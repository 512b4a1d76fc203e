/* An image's answer from a search of its frame, under a blur and a noise that are learnt. */
#include "job/image/image.h"

#include "inference/frame/rows.h"
#include "model/blur/table.h"
#include "simd/dense.h"

static const blur *blur_of(const image *self)
{
    return self->measured ? self->measured : &self->drawn.base;
}

static cpgd_status search(cpgd_job *job, watch guard, bool *is_done)
{
    image *self = job->subject;
    frame *f = &self->frame;
    const calibration *learnt = &self->learnt;
    const box whole = {0, 0, self->shape[0], self->shape[1]};
    TRY(job->has_learnt ? CPGD_OK : cpgd__learn_image(job, 1, NULL, NULL, guard));
    if (!self->measured)
        cpgd__blur_of_outline(self->dimension == 1, &learnt->shape, &self->drawn);
    const blur *b = blur_of(self);
    TRY(cpgd__load_photons(job, self->pixels, whole, narrowest_width(b) * exp(-learnt->spread), f));
    TRY(cpgd__count_flaws(job, f));
    self->units = (units){0, 0};
    TRY(cpgd__adopt_units(job, whole, &self->units, f));
    f->by = cpgd__instrument_of(learnt, b);
    f->by.slope /= self->units.unit;
    f->guard = guard;
    const cpgd_status status = cpgd__find_sources(f, is_done);
    self->has_planes = f->is_scored;
    return status;
}

static void write_row(const image *self, const source_row *found, double *row)
{
    const blur *b = blur_of(self);
    const double unit = self->units.unit, form = found->point[ALONG_FORM];
    row = cpgd__write_place(self, found->point + b->is_signal, unit * found->mass, row);
    row =
        cpgd__write_place(self, found->point_errors + b->is_signal, unit * found->mass_error, row);
    row[0] = cpgd__blur_width_at(b, form);
    row[1] = self->units.zero + unit * found->background;
    row[2] = found->misfit;
    row[3] = found->is_doubtful;
}

static cpgd_status write_rows(cpgd_job *job)
{
    image *self = job->subject;
    frame *f = &self->frame;
    size_t count, misfits = 0;
    SCRATCH(&f->scratch, source_row, rows, f->count + 1);
    TRY(cpgd__describe_sources(f, rows, &count));
    TRY(RESIZE(job->rows, count * job->width + 1));
    for (size_t i = 0; i < count; i++) {
        write_row(self, rows + i, job->rows + i * job->width);
        misfits += rows[i].is_misfit;
    }
    job->answer.row_count = count;
    job->answer.summary[CPGD_SUMMARY_MISFITS] = (double)misfits;
    return CPGD_OK;
}

static void summarise_blur(const image *self, double *summary)
{
    const blur *b = blur_of(self);
    summary[CPGD_SUMMARY_SIGMA] = mean_width(b);
    summary[CPGD_SUMMARY_SIGMA_X] = b->widths[ALONG_X];
    summary[CPGD_SUMMARY_SIGMA_Y] = b->is_signal ? NAN : b->widths[ALONG_Y];
    summary[CPGD_SUMMARY_TILT] = self->measured || b->is_signal ? NAN : self->learnt.shape.tilt;
    summary[CPGD_SUMMARY_WINGS] = self->measured ? NAN : self->drawn.share;
    summary[CPGD_SUMMARY_SIGMA_SPREAD] = self->learnt.spread;
    summary[CPGD_SUMMARY_BLUR_ERROR] = self->learnt.error;
    summary[CPGD_SUMMARY_WITNESSES] = (double)self->learnt.witnesses;
    summary[CPGD_SUMMARY_SHOT_NOISE] = self->learnt.slope;
}

/* Lambda is the penalty under which a lone source would just appear on the mean noise. */
static void summarise_noise(cpgd_job *job)
{
    const image *self = job->subject;
    const frame *f = &self->frame;
    const size_t cells = cells_of(f->levels);
    const double unit = self->units.unit, signal = f->bank.threshold * norm_of(f, 1);
    const double mapped =
        f->read_variance ? DENSE->sum(self->area, f->read_variance) / (double)self->area : 0;
    const double noise =
        unit * sqrt(DENSE->sum(cells, f->variances.values) / (double)cells + mapped);
    const double level =
        self->units.zero + unit * DENSE->sum(cells, f->levels.values) / (double)cells;
    double *summary = job->answer.summary;
    summary[CPGD_SUMMARY_OBJECTIVE] = cpgd__chi_squared(f) / 2;
    summary[CPGD_SUMMARY_THRESHOLD] = f->bank.threshold;
    summary[CPGD_SUMMARY_LAMBDA] = is_poisson(job) ? signal / noise : signal * noise;
    summary[CPGD_SUMMARY_NOISE] = is_poisson(job) ? sqrt(self->learnt.slope)
                                  : isinf(signal) ? INFINITY
                                                  : noise;
    summary[CPGD_SUMMARY_READ_NOISE] = mapped > 0 ? unit * sqrt(mapped) : SETTING(job, READ_NOISE);
    if (is_poisson(job) && isnan(summary[CPGD_SUMMARY_READ_NOISE]))
        summary[CPGD_SUMMARY_READ_NOISE] =
            sqrt(MAX(noise * noise / self->learnt.slope - level, LEAST_READ_VARIANCE));
}

cpgd_status cpgd__search_image(cpgd_job *job, cpgd_outcome *outcome)
{
    image *self = job->subject;
    run_limits limits;
    bool is_done = false;
    self->has_planes = false;
    const watch guard = cpgd__watch_limits(job, &limits);
    const cpgd_status status = search(job, guard, &is_done);
    TRY(status == EXPIRED ? CPGD_OK : status);
    TRY(self->has_planes ? write_rows(job) : RESIZE(job->rows, 1));
    is_done &= status == CPGD_OK && check_watch(guard) == CPGD_OK; /* which cuts the last tests */
    *outcome = is_done ? CPGD_OPTIMAL : outcome_of(&limits);
    job->answer.is_apart = true;
    job->answer.gap = is_done ? 0 : NAN;
    job->answer.sizes[CPGD_ANSWER_SCORES] = self->area;
    if (self->has_planes) {
        summarise_blur(self, job->answer.summary);
        summarise_noise(job);
    }
    return CPGD_OK;
}

void cpgd__get_searched(const image *self, cpgd_answer_part part, double *out)
{
    const frame *f = &self->frame;
    for (size_t k = 0; k < self->area; k++) {
        if (!self->has_planes || (part == CPGD_ANSWER_DATA && f->states[k] != USABLE))
            out[k] = NAN;
        else if (part == CPGD_ANSWER_SCORES)
            out[k] = f->scores[k];
        else if (part == CPGD_ANSWER_DATA)
            out[k] = self->units.zero + self->units.unit * f->data[k];
        else
            out[k] =
                self->units.zero +
                self->units.unit * (f->background[k] + (part == CPGD_ANSWER_FIT ? f->light[k] : 0));
    }
}
