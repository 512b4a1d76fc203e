/* The sample that a job learns from: pieces of frames from all over the stack, read as they are
 * needed and kept for the later passes. */
#include "job/image/image.h"

/* A piece is at most so many pixels across, or so many widths of the blur if that is more. */
enum { PIECE_SIDE = 384, PIECE_WIDTHS = 48 };
enum { MOST_PIECES = 256, MOST_PIXELS = 1 << 22 };
static const double golden_section = 0.618;

typedef struct piece {
    box part;
    double *pixels;
} piece;

typedef struct stack_sample {
    const cpgd_job *job;
    size_t frames, frames_read;
    cpgd_frame_reader read;
    void *user;
    const double *latest; /* the frame that is being cut */
    double *room;         /* for it, if it is read */
    size_t cuts[2], cut;  /* pieces along each axis, and those that it has given */
    piece pieces[MOST_PIECES];
    size_t count, pixels;
    units units;
    arena memory;
} stack_sample;

static void release(stack_sample *self)
{
    cpgd__arena_free(&self->memory);
}

/* Visits 0 to count - 1 once each, from the middle on and in steps of about the golden section, so
 * that any first few are spread evenly. */
static size_t spread_out(size_t n, size_t count)
{
    size_t step = (size_t)(golden_section * (double)count);
    for (;; step++) {
        size_t a = count, b = step;
        while (b) {
            const size_t rest = a % b;
            a = b;
            b = rest;
        }
        if (a == 1)
            return (count / 2 + n * step) % count;
    }
}

static cpgd_status next_frame(stack_sample *self)
{
    const image *subject = self->job->subject;
    const size_t index = spread_out(self->frames_read++, self->frames);
    self->cut = 0;
    self->latest = subject->pixels;
    if (!self->read)
        return CPGD_OK;
    if (!self->room)
        TAKE(&self->memory, self->room, subject->area);
    cpgd__mark_unwritten(subject->area, self->room);
    self->latest = self->room;
    return cpgd__callback_status(self->read(self->user, index, self->room), "the reader of frames");
}

/* A piece without a finite pixel is passed over. */
static cpgd_status cut_piece(stack_sample *self)
{
    const size_t *shape = ((const image *)self->job->subject)->shape, *cuts = self->cuts;
    const size_t n = spread_out(self->cut++, cuts[0] * cuts[1]), i = n / cuts[1], j = n % cuts[1];
    const size_t top = i * shape[0] / cuts[0], left = j * shape[1] / cuts[1];
    const box part = {(ptrdiff_t)top, (ptrdiff_t)left, (i + 1) * shape[0] / cuts[0] - top,
                      (j + 1) * shape[1] / cuts[1] - left};
    const size_t area = part.height * part.width;
    SCRATCH(&self->memory, double, pixels, area);
    for (size_t row = 0; row < part.height; row++)
        COPY(pixels + row * part.width, self->latest + (top + row) * shape[1] + left, part.width);
    size_t k = 0;
    while (k < area && !isfinite(pixels[k]))
        k++;
    self->pieces[self->count] = (piece){part, pixels};
    self->count += k < area;
    self->pixels += area;
    return CPGD_OK;
}

static cpgd_status load(void *context, size_t index, double width, frame *into, bool *exists)
{
    stack_sample *self = context;
    while (index == self->count && self->count < MOST_PIECES && self->pixels < MOST_PIXELS) {
        const bool is_used_up = !self->latest || self->cut == self->cuts[0] * self->cuts[1];
        if (is_used_up && self->frames_read == self->frames)
            break;
        TRY(check_watch(into->guard));
        TRY(is_used_up ? next_frame(self) : CPGD_OK);
        TRY(cut_piece(self));
    }
    *exists = index < self->count;
    if (!*exists)
        return CPGD_OK;
    const piece *p = self->pieces + index;
    TRY(cpgd__load_photons(self->job, p->pixels, p->part, width, into));
    return cpgd__adopt_units(self->job, p->part, &self->units, into);
}

cpgd_status cpgd__learn_image(cpgd_job *job, size_t count, cpgd_frame_reader read, void *user,
                              watch guard)
{
    image *self = job->subject;
    SCOPED(release) stack_sample pieces = {job, count, .read = read, .user = user};
    /* A piece of a strip is longer. */
    const double side = fmax(PIECE_SIDE, PIECE_WIDTHS * self->sigma);
    for (size_t a = 0; a < 2; a++)
        pieces.cuts[a] = (size_t)ceil((double)self->shape[a] /
                                      fmax(side, side * side / (double)self->shape[1 - a]));
    const prior_blur known = {self->dimension == 1, SETTING(job, HOLD_SIGMA) == 1, self->measured,
                              self->sigma};
    self->frame.guard = guard;
    self->has_planes = false;
    TRY(cpgd__learn(&self->frame, (sample){load, &pieces}, known, &self->learnt));
    self->learnt.slope *= pieces.units.unit;
    return CPGD_OK;
}

watch cpgd__watch_limits(cpgd_job *job, run_limits *self)
{
    self->stop = stop_request_of(job->solver, 0);
    self->worker = *cpgd__caller(job->solver);
    self->worker.stop = &self->stop;
    self->worker.deadline = deadline_of(job->solver);
    return cpgd__watch(&self->worker);
}
