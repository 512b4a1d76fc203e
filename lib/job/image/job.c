/* The public side of an image job. */
#include "job/image/image.h"

#include "model/blur/sampled.h"
#include "model/model.h"

double *cpgd__write_place(const image *self, const double *y_x_z, double mass, double *row)
{
    const size_t count = coordinates_in(self);
    COPY(row, y_x_z, count);
    row[0] = y_x_z[self->dimension - 1];
    row[self->dimension - 1] = y_x_z[0];
    row[count] = mass;
    return row + count + 1;
}

static int by_y_then_x(const void *first, const void *second)
{
    const double *a = first, *b = second;
    return a[1] != b[1] ? order_of(a[1], b[1]) : order_of(a[0], b[0]);
}

static cpgd_status run(cpgd_job *job, cpgd_outcome *outcome)
{
    const image *self = job->subject;
    size_t *sizes = job->answer.sizes;
    TRY(uses_solver(job) ? cpgd__minimise_image(job, outcome) : cpgd__search_image(job, outcome));
    qsort(job->rows, job->answer.row_count, job->width * sizeof *job->rows,
          self->dimension == 1 ? cpgd__by_first : by_y_then_x);
    sizes[CPGD_ANSWER_FIT] = sizes[CPGD_ANSWER_DATA] = sizes[CPGD_ANSWER_BACKGROUND] = self->area;
    return CPGD_OK;
}

static cpgd_status get(cpgd_job *job, cpgd_answer_part part, double *out)
{
    if (uses_solver(job))
        return cpgd__get_minimised(job, part, out);
    cpgd__get_searched(job->subject, part, out);
    return CPGD_OK;
}

static void release(cpgd_job *job)
{
    image *self = job->subject;
    cpgd_model_free(self->model);
    cpgd__frame_free(&self->frame);
    for (size_t map = 0; map < MAPS; map++)
        free(self->maps[map]);
    free(self->measured);
    free(self->pixels);
    free(self);
}

enum { SETTINGS = 2 * TAKES(READ_NOISE) - 1 }; /* all up to that one */
#define KIND(name, settings, inferred, ...)                                                        \
    {                                                                                              \
        name, settings, NULL, (const char *const[]){__VA_ARGS__, NULL}, inferred, run, get,        \
            release                                                                                \
    }
#define QUALITY "sigma", "background", "misfit", "doubtful"
#define SIGNAL "x", "mass", "x_error", "mass_error"
#define IMAGE "x", "y", "mass", "x_error", "y_error", "mass_error"

/* Each is by the dimension. */
static const job_kind PERIODIC_KINDS[] = {KIND("a signal with a cutoff", SETTINGS, 2, SIGNAL),
                                          KIND("an image with a cutoff", SETTINGS, 3, IMAGE)};
static const job_kind FLAT_KINDS[] = {
    KIND("a signal", SETTINGS | TAKES(HOLD_SIGMA), 6, SIGNAL, QUALITY),
    KIND("an image", SETTINGS | TAKES(HOLD_SIGMA), 7, IMAGE, QUALITY)};
static const job_kind DEEP_KINDS[] = {KIND("a signal with depth", SETTINGS, 7, "x", "z", "mass",
                                           "x_error", "z_error", "mass_error", QUALITY),
                                      KIND("an image with depth", SETTINGS, 8, "x", "y", "z",
                                           "mass", "x_error", "y_error", "z_error", "mass_error",
                                           QUALITY)};

/* A blur that is to be learnt has a width of one pixel here, which is never used. */
static cpgd_status make_model(image *self)
{
    const size_t *shape = grid_of(self), d = self->dimension;
    const double sigma = given_or(self->sigma, 1), cutoff = self->cutoff;
    if (isnan(cutoff))
        return cpgd_model_gaussian(d, shape, (double[]){sigma, sigma}, &self->model);
    const size_t shortest = MIN(shape[0], shape[d - 1]), most = (shortest - 1) / 2;
    REQUIRE(cutoff >= 0 && cutoff <= (double)most && cutoff == floor(cutoff),
            "On an axis of %zu pixels, `cutoff` is a whole number of at most %zu.", shortest, most);
    return cpgd_model_dirichlet(d, shape, (size_t[]){(size_t)cutoff, (size_t)cutoff}, &self->model);
}

static cpgd_status make_domain(const image *self, cpgd_manifold **out)
{
    const double *forms = self->measured ? self->measured->forms : (double[]){0, 0};
    const double lower[] = {0, 0, forms[0]};
    const double upper[] = {(double)self->shape[0], (double)self->shape[1], forms[1]};
    const size_t first = 2 - self->dimension;
    return isnan(self->cutoff)
               ? cpgd_manifold_box(coordinates_in(self), lower + first, upper + first, out)
               : cpgd_manifold_torus_periods(self->dimension, upper + first, out);
}

/* The solver's loss until it is given pixels, which most runs never do. It takes no memory. */
static int no_loss(void *user, size_t first, size_t length, const double *f, double *values,
                   double *slopes, double *curvatures)
{
    (void)user, (void)first, (void)f;
    ZERO(values, length);
    ZERO(slopes, length);
    ZERO(curvatures, curvatures ? length : 0);
    return 0;
}

static cpgd_status assemble(cpgd_job *job, const double *pixels, cpgd_model *model)
{
    image *self = job->subject;
    OWNED(manifold) *domain = NULL, *doubled = NULL;
    OWNED(loss) *loss = NULL;
    if (model) {
        retain(&model->references);
        self->model = model;
        TRY(cpgd__blur_of_model(model, self->shape, &self->measured));
        job->kind = self->measured->has_depth ? DEEP_KINDS + self->dimension - 1 : job->kind;
        job->width += self->measured->has_depth ? 2 : 0;
    }
    TRY(model ? CPGD_OK : make_model(self));
    TRY(make_domain(self, &domain));
    TRY(ALLOCATE(self->pixels, self->area));
    TRY(cpgd_loss_custom(
        &(cpgd_loss_ops){sizeof(cpgd_loss_ops), .pointwise = no_loss, .flags = CPGD_CONCURRENT},
        NULL, self->area, &loss));
    for (size_t k = 0; k < self->area; k++)
        self->pixels[k] = pixels ? pixels[k] : NAN;
    TRY(self->is_signed ? cpgd_manifold_signed(domain, &doubled) : CPGD_OK);
    return cpgd_solver_new(doubled ? doubled : domain, self->model, loss, 0, &job->solver);
}

static cpgd_status new_job(const size_t *shape, const double *pixels, cpgd_model *model,
                           image *given, cpgd_job **out)
{
    const size_t d = given->dimension;
    image *self;
    REQUIRE(d == 1 || d == 2, "`dimension` is %zu; it must be 1 or 2.", d);
    TRY(cpgd__check_grid(d, shape, model, &given->area));
    given->shape[0] = d == 2 ? shape[0] : 1;
    given->shape[1] = shape[d - 1];
    TRY(cpgd__job_new((isnan(given->cutoff) ? FLAT_KINDS : PERIODIC_KINDS) + d - 1, 0, out));
    TRY(cpgd__job_keep(ALLOCATE(self, 1), out));
    (*out)->subject = memcpy(self, given, sizeof *self);
    return cpgd__job_keep(assemble(*out, pixels, model), out);
}

cpgd_status cpgd_image_job(size_t dimension, const size_t *shape, const double *pixels,
                           double sigma, double cutoff, int is_signed, cpgd_job **out)
{
    REQUIRE_OUT(out);
    REQUIRE(isnan(sigma) || isnan(cutoff),
            "Only one of `sigma` and `cutoff` can describe the blur.");
    return new_job(shape, pixels, NULL,
                   &(image){dimension, .sigma = sigma, .cutoff = cutoff, .is_signed = is_signed},
                   out);
}

cpgd_status cpgd_image_job_with_blur(size_t dimension, const size_t *shape, const double *pixels,
                                     cpgd_model *model, int is_signed, cpgd_job **out)
{
    REQUIRE_OUT(out);
    REQUIRE_POINTER(model);
    return new_job(shape, pixels, model,
                   &(image){dimension, .sigma = NAN, .cutoff = NAN, .is_signed = is_signed}, out);
}

static cpgd_status require_image(const cpgd_job *job)
{
    TRY(cpgd__job_require_idle(job));
    REQUIRE(job->kind->run == run, "The job is for %s, which has no pixels.", job->kind->name);
    return CPGD_OK;
}

cpgd_status cpgd_image_set_pixels(cpgd_job *job, const double *pixels)
{
    TRY(require_image(job));
    REQUIRE_POINTER(pixels);
    image *self = job->subject;
    COPY(self->pixels, pixels, self->area);
    job->answer.exists = false;
    return CPGD_OK;
}

cpgd_status cpgd_image_set_map(cpgd_job *job, cpgd_setting setting, const double *map)
{
    TRY(require_image(job));
    REQUIRE(setting >= CPGD_SETTING_OFFSET && setting <= CPGD_SETTING_READ_NOISE,
            "Setting %d has no map; only the offset, the gain and the read noise have.",
            (int)setting);
    image *self = job->subject;
    double *copy = NULL, **place = self->maps + (setting - CPGD_SETTING_OFFSET);
    TRY(map ? ALLOCATE(copy, self->area) : CPGD_OK);
    COPY(copy, map, map ? self->area : 0);
    free(*place);
    *place = copy;
    job->has_learnt = job->answer.exists = false;
    return CPGD_OK;
}

cpgd_status cpgd_image_learn(cpgd_job *job, size_t count, cpgd_frame_reader read, void *user,
                             cpgd_outcome *outcome)
{
    TRY(require_image(job));
    REQUIRE_COUNT(count);
    REQUIRE_POINTER(read);
    REQUIRE_POINTER(outcome);
    run_limits limits;
    const watch guard = cpgd__watch_limits(job, &limits);
    job->is_running = true;
    const cpgd_status status =
        uses_solver(job) ? CPGD_OK : cpgd__learn_image(job, count, read, user, guard);
    job->answer.exists = false;
    job->has_learnt = status == CPGD_OK;
    *outcome = status == EXPIRED ? outcome_of(&limits) : CPGD_STATIONARY;
    return cpgd__job_end_run(job, status == EXPIRED ? CPGD_OK : cpgd__public(status));
}

cpgd_status cpgd_image_copy_learning(cpgd_job *job, const cpgd_job *from)
{
    TRY(require_image(job));
    TRY(require_image(from));
    image *self = job->subject;
    const image *other = from->subject;
    REQUIRE(job->kind == from->kind && !self->measured == !other->measured,
            "The two jobs have different kinds of blur.");
    if (!from->has_learnt)
        return FAIL(CPGD_ERROR_STATE, "The other job has learnt nothing.");
    self->learnt = other->learnt;
    job->has_learnt = true;
    job->answer.exists = false;
    return CPGD_OK;
}
