/* Each argument of each public function is spoilt in turn. The call must refuse it with a message,
 * and must succeed when nothing is spoilt. */
#include "faults/problems.h"

#include "base/memory.h"

static size_t spoilt, offered, complaints; /* the way to spoil that is due, and those passed */
static void *made;                         /* what a constructor writes to */

static bool is_due(void)
{
    return offered++ == spoilt;
}

static size_t huge(size_t size)
{
    return is_due() ? SIZE_MAX : is_due() ? SIZE_MAX / sizeof(double) + 2 : size;
}

static const double *with_nan(const double *array)
{
    static double copy[MOST_DATA];
    if (!is_due())
        return array;
    for (size_t i = 0; i < LENGTH(copy); i++)
        copy[i] = NAN;
    return copy;
}

#define POINTER(p) (is_due() ? NULL : (p))
#define OUT POINTER((void *)&made)
#define COUNT(n) huge(n)                 /* may be 0 */
#define SIZE(n) (is_due() ? 0 : huge(n)) /* may not */
#define ROOM(n) (is_due() ? 0 : (n))     /* a capacity, or another size with no upper limit */
#define NUMBER(x) (is_due() ? NAN : (x)) /* of any sign */
#define LEVEL(x) (is_due() ? -1 : NUMBER(x))
#define FINITE(x) (is_due() ? INFINITY : LEVEL(x))
#define NUMBERS(a) POINTER(with_nan(a))
#define SHAPE(n) POINTER((size_t[]){SIZE(n)})
#define KIND(e) (is_due() ? 99 : (e))
#define SOLVER POINTER(watched)

/* Whether to call again, with the next argument spoilt. */
static bool judge(cpgd_status status, const char *call)
{
    const bool clean = offered <= spoilt;
    if (status != (clean ? CPGD_OK : CPGD_ERROR_ARGUMENT) ||
        (!clean && (made || !strcmp(cpgd_last_error(), "stale")))) {
        print_error("%s gave status %d in turn %zu: %s\n", call, status, spoilt, cpgd_last_error());
        complaints++;
    }
    spoilt = clean ? 0 : spoilt + 1;
    offered = 0;
    cpgd__set_error("stale");
    return !clean;
}

#define GUARDED(call)                                                                              \
    do                                                                                             \
        made = NULL;                                                                               \
    while (judge(call, #call))

#define MAKES(kind, call)                                                                          \
    do {                                                                                           \
        GUARDED(call);                                                                             \
        cpgd_##kind##_free(made);                                                                  \
    } while (0)

static const double ones[] = {1, 1, 1, 1, 1, 1}, twos[] = {2, 2, 2}, ramp[] = {0, 1, 2, 3, 4, 5};
static const double labels[] = {0, 1, 1, 0, 1, 0};
static double out[256], more[256];

static void serial_loop(void *user, size_t count, void (*turn)(void *, size_t), void *context)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        turn(context, i);
}

static int same_bumps(void *user, const double *parameters, cpgd_model **model)
{
    (void)user, (void)parameters;
    return cpgd_model_custom(&plain_bumps, ticket(), 2, BUMPS, model);
}

static void manifolds_and_losses(problem *p)
{
    MAKES(manifold, cpgd_manifold_torus(SIZE(2), OUT));
    MAKES(manifold, cpgd_manifold_torus_periods(SIZE(2), NUMBERS(ones), OUT));
    MAKES(manifold, cpgd_manifold_sphere(SIZE(2), OUT));
    MAKES(manifold, cpgd_manifold_axes(SIZE(2), OUT));
    MAKES(manifold, cpgd_manifold_signed_axes(SIZE(2), OUT));
    MAKES(manifold, cpgd_manifold_box(SIZE(2), NUMBERS(ones), NUMBERS(twos), OUT));
    MAKES(manifold, cpgd_manifold_sinusoid(NUMBER(0), FINITE(1), OUT));
    MAKES(manifold, cpgd_manifold_product(POINTER(p->base), POINTER(p->base), OUT));
    MAKES(manifold, cpgd_manifold_signed(POINTER(p->base), OUT));
    MAKES(loss, cpgd_loss_squared(SIZE(3), NUMBERS(ones), OUT));
    MAKES(loss, cpgd_loss_linear(SIZE(3), with_nan(ones), OUT));
    MAKES(loss, cpgd_loss_weighted(POINTER(p->loss), NUMBERS(more), OUT));
    MAKES(loss, cpgd_loss_poisson(SIZE(3), NUMBERS(ones), with_nan(ones), FINITE(1), OUT));
    MAKES(loss, cpgd_loss_logistic(SIZE(3), NUMBERS(ones), OUT));
    MAKES(loss, cpgd_loss_softmax(SIZE(2), SIZE(3), NUMBERS(ones), OUT));
    MAKES(loss, cpgd_loss_log_likelihood(SIZE(3), with_nan(ones), OUT));
    MAKES(pool, cpgd_pool_new(SIZE(1), OUT));
    MAKES(pool, cpgd_pool_custom(POINTER(serial_loop), NULL, SIZE(2), OUT));
}

static void models(problem *p)
{
    MAKES(model, cpgd_model_gaussian(SIZE(1), SHAPE(8), NUMBERS(ones), OUT));
    MAKES(model, cpgd_model_dirichlet(SIZE(1), SHAPE(8), POINTER((size_t[]){COUNT(2)}), OUT));
    MAKES(model, cpgd_model_sinusoid(SIZE(6), NUMBERS(ramp), NUMBER(0), FINITE(1), OUT));
    MAKES(model, cpgd_model_complex_sinusoid(SIZE(6), NUMBERS(ramp), NUMBER(0), FINITE(1), OUT));
    MAKES(model,
          cpgd_model_fibre(SIZE(2), NUMBERS(ones), NUMBERS(ramp), FINITE(2), FINITE(1), OUT));
    MAKES(model, cpgd_model_network(KIND(CPGD_RELU), SIZE(3), SIZE(2), NUMBERS(ramp), OUT));
    const double spot[MOST_DATA] = {0, 0, 0, 1, 4, 6, 4, 1};
    MAKES(model, cpgd_model_tabulated(POINTER(((size_t[]){SIZE(1), SIZE(8)})), SIZE(1),
                                      POINTER(((size_t[]){SIZE(1), SIZE(11)})), SIZE(2),
                                      NUMBERS(spot), OUT));
    MAKES(model, cpgd_model_bead(POINTER(((size_t[]){SIZE(1), SIZE(8)})), SIZE(1),
                                 POINTER(((size_t[]){SIZE(1), SIZE(11)})), NUMBERS(spot), OUT));
    GUARDED(cpgd_model_forward(POINTER(p->model), COUNT(2), NUMBERS(p->points), NUMBERS(ones),
                               POINTER(out)));
}

/* A ticket is taken only for the call that succeeds, so `destroy` must run for no other. */
static void tables(problem *p)
{
    (void)p;
    void *user = ticket();
    MAKES(manifold, cpgd_manifold_custom(POINTER(&plain_circle), user, SIZE(1), SIZE(2), OUT));
    user = ticket();
    MAKES(loss, cpgd_loss_custom(POINTER(&plain_squares), user, SIZE(3), OUT));
    user = ticket();
    MAKES(model, cpgd_model_custom(POINTER(&plain_bumps), user, SIZE(2), SIZE(3), OUT));
    user = ticket();
    MAKES(model,
          cpgd_model_separable(POINTER(&bell), user, SIZE(1), SHAPE(8), with_nan(twos), NULL, OUT));
    user = ticket();
    MAKES(model, cpgd_model_local(POINTER(&bell_window), user, SIZE(1), SIZE(1), SHAPE(8),
                                  SHAPE(BELL_WINDOW), NULL, OUT));
    user = ticket();
    MAKES(model, cpgd_model_zonal(POINTER(&lobe), user, SIZE(2), SIZE(3), NUMBERS(ramp), OUT));
    user = ticket();
    cpgd_manifold *circle;
    assert_ok(cpgd_manifold_torus(1, &circle));
    GUARDED(cpgd_function_solver(POINTER(&ripples), user, POINTER(circle), OUT));
    cpgd_solver *solver = made;
    assert_ok(cpgd_solve(solver, &ending));
    GUARDED(cpgd_function_minimum(POINTER(solver), POINTER(out), POINTER(out + 1)));
    cpgd_manifold_free(circle);
    cpgd_solver_free(solver);
}

static void settings(problem *p)
{
    MAKES(solver, cpgd_solver_new(POINTER(p->manifold), POINTER(p->model), POINTER(p->loss),
                                  FINITE(1), OUT));
    GUARDED(cpgd_set_lambda(SOLVER, FINITE(1)));
    GUARDED(cpgd_set_loss(SOLVER, POINTER(p->loss)));
    GUARDED(cpgd_set_terms(SOLVER, COUNT(1), NULL, NULL, NUMBERS(data)));
    GUARDED(cpgd_set_tolerance(SOLVER, FINITE(1e-6)));
    GUARDED(cpgd_set_flow_tolerance(SOLVER, FINITE(1e-6)));
    GUARDED(cpgd_set_step_limit(SOLVER, ROOM(999)));
    GUARDED(cpgd_set_time_limit(SOLVER, LEVEL(INFINITY)));
    GUARDED(cpgd_set_seed(SOLVER, 1));
    GUARDED(cpgd_set_proof(SOLVER, 1));
    assert_non_null(cpgd_explanation(NULL));
    GUARDED(cpgd_set_stop(SOLVER, NULL, NULL));
    GUARDED(cpgd_set_progress(SOLVER, NULL, NULL));
    GUARDED(cpgd_set_cache_limit(SOLVER, 0));
    GUARDED(cpgd_set_batch_size(SOLVER, 0));
    GUARDED(cpgd_set_pool(SOLVER, NULL));
    GUARDED(cpgd_set_retraction(SOLVER, KIND(CPGD_RETRACTION_CANONICAL)));
    GUARDED(cpgd_add_background(SOLVER, SIZE(1), SHAPE(BUMPS), NUMBERS((double[]){BUMPS})));
    GUARDED(cpgd_set_terms(SOLVER, 0, NULL, NULL, NULL));
    GUARDED(cpgd_add_offsets(SOLVER, SIZE(1), NULL));
    GUARDED(cpgd_add_trend(SOLVER, COUNT(1), NUMBERS(data)));
}

static void amplitudes(problem *p)
{
    GUARDED(cpgd_solver_with_amplitudes(POINTER(p->base), POINTER(p->model), SIZE(2), SIZE(2),
                                        KIND(CPGD_COMPLEX), POINTER(p->loss), FINITE(1), OUT));
    cpgd_solver *solver = hand_over(&made);
    GUARDED(cpgd_set_amplitudes(POINTER(solver), COUNT(1), NUMBERS(p->points), NUMBERS(data)));
    GUARDED(cpgd_get_amplitudes(POINTER(solver), ROOM(1), POINTER(out)));
    assert_int_equal(cpgd_amplitude_size(NULL), 0);
    cpgd_solver_free(solver);
}

static void constraints(problem *p)
{
    GUARDED(cpgd_set_misfit_bound(SOLVER, NUMBER(INFINITY)));
    GUARDED(cpgd_set_constraints(SOLVER, p->model, with_nan(data), with_nan(data)));
    GUARDED(cpgd_get_multipliers(SOLVER, ROOM(BUMPS), POINTER(out), NULL));
    GUARDED(cpgd_set_constraints(SOLVER, NULL, NULL, NULL));
    GUARDED(cpgd_set_total_mass(SOLVER, FINITE(0)));
}

static void steps(problem *p)
{
    const double size = 1e-4;
    GUARDED(cpgd_start_grid(SOLVER, SHAPE(3), FINITE(1)));
    GUARDED(cpgd_start_random(SOLVER, SIZE(3), FINITE(1)));
    GUARDED(cpgd_start_low_discrepancy(SOLVER, SIZE(3), FINITE(1)));
    GUARDED(cpgd_set_particles(SOLVER, COUNT(2), NUMBERS(p->points), NUMBERS(ones)));
    GUARDED(cpgd_birth(SOLVER, 1));
    GUARDED(cpgd_birth_random(SOLVER, COUNT(1), FINITE(1)));
    GUARDED(cpgd_resample(SOLVER, SIZE(4), FINITE(0.1)));
    GUARDED(cpgd_merge(SOLVER, LEVEL(0.1)));
    GUARDED(cpgd_prune(SOLVER, FINITE(0.1)));
    GUARDED(cpgd_step_conic(SOLVER, FINITE(size), FINITE(size)));
    GUARDED(cpgd_step_mirror(SOLVER, FINITE(size)));
    GUARDED(cpgd_step_flow(SOLVER, FINITE(size), FINITE(size), FINITE(1)));
    GUARDED(cpgd_step_additive(SOLVER, FINITE(size), FINITE(size)));
    GUARDED(cpgd_step_two_phase(SOLVER, FINITE(size), FINITE(size), 1, 1));
    GUARDED(cpgd_step_delayed(SOLVER, FINITE(size), FINITE(size), 2));
    GUARDED(cpgd_step_stochastic(SOLVER, FINITE(size), FINITE(size), ROOM(4)));
    GUARDED(cpgd_suggest_steps(SOLVER, POINTER(out), POINTER(out + 1)));
    GUARDED(cpgd_step_adaptive(SOLVER, 2));
    GUARDED(cpgd_step_frank_wolfe(SOLVER));
    GUARDED(cpgd_step_sliding(SOLVER, 2));
    GUARDED(cpgd_fine_tune(SOLVER, 2, POINTER(&ending)));
    GUARDED(cpgd_step(SOLVER, POINTER(&ending)));
    GUARDED(cpgd_solve(SOLVER, POINTER(&ending)));
}

static void analysis(problem *p)
{
    const double *x = p->points;
    cpgd_manifold *circle = p->base;
    assert_ok(cpgd_solve(watched, &ending));
    GUARDED(cpgd_get_particles(SOLVER, ROOM(16), POINTER(out), NULL));
    GUARDED(cpgd_objective(SOLVER, POINTER(out)));
    GUARDED(cpgd_get_fit(SOLVER, ROOM(BUMPS), POINTER(out)));
    GUARDED(cpgd_get_coefficients(SOLVER, ROOM(1), POINTER(out)));
    GUARDED(cpgd_first_variation(SOLVER, COUNT(2), NUMBERS(x), POINTER(out), NULL));
    GUARDED(cpgd_gap(SOLVER, POINTER(out), NULL));
    GUARDED(cpgd_squared_gradient_norm(SOLVER, FINITE(1), FINITE(1), POINTER(out)));
    GUARDED(cpgd_least_curvatures(SOLVER, ROOM(16), POINTER(out)));
    GUARDED(cpgd_least_interaction(SOLVER, out, NULL));
    GUARDED(cpgd_slackness(SOLVER, POINTER(out), NULL));
    GUARDED(cpgd_local_moments(SOLVER, LEVEL(1), COUNT(2), NUMBERS(x), NUMBERS(ones), ROOM(16), out,
                               NULL, NULL));
    GUARDED(
        cpgd_local_expansion(SOLVER, LEVEL(1), COUNT(2), NUMBERS(x), NUMBERS(ones), POINTER(out)));
    GUARDED(cpgd_cone_distance(POINTER(circle), FINITE(1), FINITE(1), COUNT(2), NUMBERS(x),
                               NUMBERS(ones), NUMBERS(x), NUMBERS(twos), POINTER(out)));
    GUARDED(cpgd_wfr_distance(POINTER(circle), FINITE(1), FINITE(1), COUNT(2), NUMBERS(x),
                              NUMBERS(ones), COUNT(3), NUMBERS(x), NUMBERS(twos), POINTER(out)));
    GUARDED(cpgd_bounded_lipschitz_distance(POINTER(circle), KIND(CPGD_LIPSCHITZ_MAX), FINITE(1),
                                            COUNT(2), NUMBERS(x), NUMBERS(ones), COUNT(3),
                                            NUMBERS(x), NUMBERS(twos), POINTER(out)));
    GUARDED(cpgd_check_manifold(POINTER(circle)));
    GUARDED(cpgd_check_model(POINTER(circle), POINTER(p->model)));
    GUARDED(cpgd_check_loss(POINTER(p->loss), NUMBERS(data)));
    GUARDED(cpgd_check_problem(SOLVER));
}

static void statistics(problem *p)
{
    (void)p;
    GUARDED(cpgd_largest_lambda(SOLVER, POINTER(out)));
    GUARDED(cpgd_lambda_for_noise(SOLVER, FINITE(1), FINITE(0.1), POINTER(out)));
    GUARDED(cpgd_solve_path(SOLVER, ROOM(2), FINITE(0.5), NULL, NULL, POINTER(&ending)));
    GUARDED(cpgd_estimate_new(OUT));
    cpgd_estimate *e = made;
    GUARDED(cpgd_estimate_set_noise(POINTER(e), FINITE(0), LEVEL(1)));
    GUARDED(cpgd_estimate_set_false_alarms(POINTER(e), FINITE(0.1)));
    GUARDED(cpgd_estimate_set_times(POINTER(e), COUNT(2), NUMBERS(ramp), NULL));
    assert_ok(cpgd_estimate_set_times(e, 0, NULL, NULL));
    GUARDED(cpgd_estimate_set_merge_radii(POINTER(e), COUNT(2), NUMBERS(ones)));
    GUARDED(cpgd_estimate_solve(POINTER(e), SOLVER, POINTER(&ending)));
    GUARDED(cpgd_estimate_shared(POINTER(e), SOLVER, POINTER(same_bumps), NULL, SIZE(1),
                                 NUMBERS(ramp), NUMBERS(twos), (double *)NUMBERS((double[]){1}),
                                 POINTER(out), POINTER(&ending)));
    GUARDED(cpgd_estimate_prune(POINTER(e), SOLVER));
    GUARDED(cpgd_estimate_refit(POINTER(e), SOLVER));
    GUARDED(cpgd_estimate_get(POINTER(e), KIND(CPGD_ESTIMATE_FIT), ROOM(BUMPS), POINTER(out)));
    GUARDED(cpgd_estimate_with_background(POINTER(e), SOLVER, SIZE(1), SHAPE(BUMPS),
                                          POINTER((double[]){LEVEL(BUMPS)}), POINTER(&ending)));
    cpgd_estimate_free(e);
    size_t counts[2];
    cpgd_model *blur;
    assert_ok(cpgd_model_gaussian(1, (size_t[]){BUMPS}, ones, &blur));
    GUARDED(cpgd_camera_mask_defects(POINTER(blur), SIZE(1), SHAPE(BUMPS), NAN, POINTER(out),
                                     POINTER(counts), POINTER(counts + 1)));
    GUARDED(cpgd_camera_read_variance(SIZE(1), SHAPE(BUMPS), POINTER(data), POINTER(out)));
    cpgd_model_free(blur);
}

static int sum_of_one(void *user, size_t count, double *values)
{
    (void)user;
    (void)count;
    (void)values;
    return 0;
}

static void ranks(problem *p)
{
    (void)p;
    GUARDED(cpgd_set_ranks(SOLVER, COUNT(0), SIZE(1), POINTER(sum_of_one), NULL));
    GUARDED(cpgd_get_traffic(SOLVER, NULL, NULL));
    cpgd_mixture *part;
    cpgd_solver *solver = NULL;
    assert_ok(cpgd_mixture_poisson(3, ramp, NULL, &part));
    MAKES(mixture, cpgd_mixture_join(POINTER(part), COUNT(0), SIZE(1), POINTER(sum_of_one), NULL,
                                     OUT, POINTER(&solver)));
    cpgd_solver_free(solver);
    cpgd_mixture_free(part);
}

static void mixtures(problem *p)
{
    (void)p;
    MAKES(mixture, cpgd_mixture_poisson(SIZE(3), NUMBERS(ramp), with_nan(ones), OUT));
    MAKES(mixture,
          cpgd_mixture_poisson_exposed(SIZE(3), NUMBERS(ramp), NUMBERS(twos), with_nan(ones), OUT));
    MAKES(mixture,
          cpgd_mixture_binomial(SIZE(3), NUMBERS(ramp), NUMBERS(twos), with_nan(ones), OUT));
    GUARDED(cpgd_mixture_gaussian(SIZE(3), NUMBERS(ramp), NUMBERS(ones), with_nan(ones), OUT));
    cpgd_mixture *m = made;
    MAKES(solver, cpgd_mixture_solver(POINTER(m), OUT));
    MAKES(loss, cpgd_mixture_parts(POINTER(m), NULL, NULL, (cpgd_loss **)&made));
    GUARDED(cpgd_mixture_points(POINTER(m), COUNT(2), NUMBERS(ones), POINTER(out)));
    GUARDED(cpgd_mixture_locations(POINTER(m), COUNT(2), NUMBERS(out), POINTER(more)));
    GUARDED(cpgd_mixture_log_likelihood(POINTER(m), SIZE(2), NUMBERS(ramp), NUMBERS(ones),
                                        POINTER(out)));
    GUARDED(cpgd_mixture_posterior(POINTER(m), SIZE(2), NUMBERS(ramp), NUMBERS(ones), out, NULL));
    cpgd_mixture_free(m);
}

static void spectra(problem *p)
{
    (void)p;
    MAKES(spectrum,
          cpgd_spectrum_new_general(SIZE(6), NUMBERS(ramp), NUMBERS(labels), with_nan(ones),
                                    with_nan(ones), NULL, NAN, NAN, NAN, OUT));
    GUARDED(cpgd_spectrum_new(SIZE(6), NUMBERS(ramp), NUMBERS(labels), with_nan(ones), NULL, NAN,
                              NAN, OUT));
    cpgd_spectrum *s = made;
    cpgd_estimate *e;
    assert_ok(cpgd_estimate_new(&e));
    GUARDED(cpgd_spectrum_solver(POINTER(s), COUNT(0), FINITE(0.1), OUT));
    cpgd_solver *solver = made;
    GUARDED(cpgd_spectrum_estimate(POINTER(s), POINTER(solver), POINTER(e), POINTER(&ending)));
    assert_ok(cpgd_set_particles(solver, 1, (double[]){0.25, 1}, ones));
    GUARDED(cpgd_spectrum_lines(POINTER(s), POINTER(solver), NULL, ROOM(1), POINTER(out)));
    GUARDED(cpgd_spectrum_coefficients(POINTER(s), POINTER(solver), NULL, ROOM(9), POINTER(out)));
    GUARDED(cpgd_spectrum_fit(POINTER(s), POINTER(solver), NULL, ROOM(6), POINTER(out)));
    GUARDED(cpgd_spectrum_variation(POINTER(s), POINTER(solver), SIZE(4), POINTER(out)));
    cpgd_solver_free(solver);
    cpgd_estimate_free(e);
    cpgd_spectrum_free(s);
}

static void networks(problem *p)
{
    (void)p;
    GUARDED(cpgd_predictor_new(KIND(CPGD_RELU), KIND(CPGD_REGRESSION), SIZE(1), NUMBERS(ones),
                               NUMBERS(ones), NUMBERS(ones), COUNT(2), NUMBERS(ramp), NUMBERS(ones),
                               OUT));
    cpgd_predictor *predictor = made;
    GUARDED(cpgd_predictor_get(POINTER(predictor), ROOM(2), out, NULL, NULL, NULL, NULL));
    GUARDED(cpgd_predict(POINTER(predictor), COUNT(3), POINTER(ramp), POINTER(out)));
    cpgd_predictor_free(predictor);
    MAKES(predictor, cpgd_predictor_with_classes(KIND(CPGD_RELU), SIZE(3), SIZE(1), NUMBERS(ones),
                                                 NUMBERS(ones), NUMBERS(ones), COUNT(2),
                                                 NUMBERS(ramp), NUMBERS(ones), OUT));
    MAKES(learner, cpgd_learner_with_classes(KIND(CPGD_RELU), SIZE(3), SIZE(6), SIZE(1),
                                             NUMBERS(ramp), NUMBERS(labels), OUT));
    GUARDED(cpgd_learner_new(KIND(CPGD_RELU), KIND(CPGD_REGRESSION), SIZE(6), SIZE(1),
                             NUMBERS(ramp), NUMBERS(labels), OUT));
    cpgd_learner *learner = made;
    GUARDED(cpgd_learner_choose_lambda(POINTER(learner), POINTER(&ending)));
    GUARDED(cpgd_learner_path(POINTER(learner), cpgd_learner_path_length(learner), out, NULL));
    MAKES(predictor, cpgd_learner_predictor(POINTER(learner), OUT));
    cpgd_learner_free(learner);
}

static int read_frame(void *user, size_t index, double *values)
{
    (void)user, (void)index;
    memcpy(values, data, BUMPS * sizeof *data);
    return 0;
}

static void jobs(problem *p)
{
    GUARDED(cpgd_image_job(SIZE(1), SHAPE(BUMPS), NULL, is_due() ? -1 : 1, NAN, 0, OUT));
    cpgd_job *job = made;
    GUARDED(cpgd_image_set_pixels(POINTER(job), POINTER(data)));
    GUARDED(cpgd_job_set(POINTER(job), KIND(CPGD_SETTING_NOISE), is_due() ? -1 : 1));
    GUARDED(cpgd_image_set_map(POINTER(job), KIND(CPGD_SETTING_OFFSET), data));
    GUARDED(cpgd_image_learn(POINTER(job), SIZE(2), POINTER(read_frame), NULL, POINTER(&ending)));
    GUARDED(cpgd_image_copy_learning(POINTER(job), POINTER(job)));
    GUARDED(cpgd_job_run(POINTER(job), POINTER(&ending)));
    GUARDED(cpgd_job_gap(POINTER(job), POINTER(out), NULL));
    GUARDED(cpgd_job_get(POINTER(job), KIND(CPGD_ANSWER_FIT), ROOM(BUMPS), POINTER(out)));
    cpgd_job_free(job);
    MAKES(job, cpgd_image_job(SIZE(1), SHAPE(BUMPS), NULL, NAN, is_due() ? -1 : 1, 1, OUT));
    cpgd_model *blur;
    assert_ok(cpgd_model_gaussian(1, &(size_t){BUMPS}, &(double){1}, &blur));
    MAKES(job, cpgd_image_job_with_blur(SIZE(1), SHAPE(BUMPS), NULL, POINTER(blur), 0, OUT));
    cpgd_model_free(blur);
    void *user = ticket();
    MAKES(job, cpgd_function_job(POINTER(&ripples), user, POINTER(p->base), OUT));
    cpgd_spectrum *spectrum;
    cpgd_mixture *mixture;
    cpgd_learner *learner;
    assert_ok(cpgd_spectrum_new(6, ramp, labels, NULL, NULL, NAN, NAN, &spectrum));
    assert_ok(cpgd_mixture_poisson(3, ramp, NULL, &mixture));
    assert_ok(cpgd_learner_new(CPGD_RELU, CPGD_REGRESSION, 6, 1, ramp, labels, &learner));
    MAKES(job, cpgd_spectrum_job(POINTER(spectrum), OUT));
    MAKES(job, cpgd_mixture_job(POINTER(mixture), OUT));
    MAKES(job, cpgd_learner_job(POINTER(learner), OUT));
    cpgd_spectrum_free(spectrum);
    cpgd_mixture_free(mixture);
    cpgd_learner_free(learner);
    assert_int_equal(cpgd_job_row_count(NULL) + cpgd_job_column_count(NULL) +
                         cpgd_job_size(NULL, CPGD_ANSWER_ROWS),
                     0);
    assert_true(!cpgd_job_solver(NULL) && !cpgd_job_column_name(NULL, 0));
    assert_true(isnan(cpgd_job_summary(NULL, CPGD_SUMMARY_LAMBDA)));
}

static void getters(problem *p)
{
    (void)p;
    assert_int_equal(cpgd_manifold_dimension(NULL) + cpgd_manifold_coordinates(NULL) +
                         cpgd_model_coordinates(NULL) + cpgd_model_features(NULL) +
                         cpgd_count(NULL, CPGD_COUNT_STEPS) + cpgd_predictor_units(NULL) +
                         cpgd_predictor_outputs(NULL) + cpgd_learner_path_length(NULL) +
                         cpgd_term_count(NULL) + cpgd_estimate_size(NULL, CPGD_ESTIMATE_FIT),
                     0);
    assert_true(isnan(cpgd_lambda(NULL)) && isnan(cpgd_spectrum_property(NULL, CPGD_SPECTRUM_LOW)));
    assert_true(isnan(cpgd_sinusoid_epoch(0, ramp)) && isnan(cpgd_sinusoid_epoch(3, NULL)));
    assert_null(cpgd_learner_solver(NULL));
    assert_string_equal(cpgd_outcome_name((cpgd_outcome)99), "unknown");
}

typedef struct group {
    void (*calls)(problem *p);
} group;

static void run(void **state)
{
    problem p = problem_start(SAMPLED, false);
    complaints = 0;
    ((const group *)*state)->calls(&p);
    problem_end(&p, 0);
    assert_true(tickets_are_in());
    assert_int_equal(complaints, 0);
}

#define GROUP(calls)                                                                               \
    {                                                                                              \
#calls, run, .initial_state = &(group)                                                     \
        {                                                                                          \
            calls                                                                                  \
        }                                                                                          \
    }

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {GROUP(manifolds_and_losses),
                                       GROUP(models),
                                       GROUP(tables),
                                       GROUP(settings),
                                       GROUP(amplitudes),
                                       GROUP(constraints),
                                       GROUP(steps),
                                       GROUP(analysis),
                                       GROUP(statistics),
                                       GROUP(ranks),
                                       GROUP(mixtures),
                                       GROUP(jobs),
                                       GROUP(getters),
                                       GROUP(spectra),
                                       GROUP(networks)};
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
