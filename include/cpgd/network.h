/* Networks with one hidden layer. */
#ifndef CPGD_NETWORK_H
#define CPGD_NETWORK_H

#include "job.h"

/* ---- The model: a particle is a hidden unit, and its mass is that unit's output weight ---- */

typedef enum cpgd_activation {
    CPGD_RELU = 0,   /* max(z, 0); for weights on the sphere */
    CPGD_SIGMOID = 1 /* 1 / (1 + exp(-z)); for weights in a box */
} cpgd_activation;

/* phi[k] = activation(<point, x[k]>), for x[samples][inputs]. For a bias, give x a column of ones.
 * Beyond its copy of x, each thread holds at most 2^20 activations (8 MiB) at a time. */
CPGD_API cpgd_status cpgd_model_network(cpgd_activation activation, size_t samples, size_t inputs,
                                        const double *x, cpgd_model **out);

/* ---- A trained network ---- */

typedef enum cpgd_goal {
    CPGD_REGRESSION = 0,    /* the squared loss; the prediction is f */
    CPGD_CLASSIFICATION = 1 /* the logistic loss; it is the probability 1 / (1 + exp(-f)) */
} cpgd_goal;

/* Immutable. With z = ((x[0] - centres[0]) / scales[0], ..., 1), which has inputs + 1 entries,
 *     f(x) = <linear, z> + sum_i masses[i] activation(<weights[i], z>)
 * A scale of 0 marks an input that is not read, and whose z is 0. */
typedef struct cpgd_predictor cpgd_predictor;

/* From centres[inputs], scales[inputs], linear[inputs + 1], weights[units][inputs + 1] and
 * masses[units]. `inputs` is from 1 to 4,096. */
CPGD_API cpgd_status cpgd_predictor_new(cpgd_activation activation, cpgd_goal goal, size_t inputs,
                                        const double *centres, const double *scales,
                                        const double *linear, size_t units, const double *weights,
                                        const double *masses, cpgd_predictor **out);

#define CPGD_MOST_CLASSES 100

/* The same with an f for each of 2 or more classes, from linear[classes][inputs + 1] and
 * masses[units][classes]. It predicts their probabilities, which are exp(f) over its sum. */
CPGD_API cpgd_status cpgd_predictor_with_classes(cpgd_activation activation, size_t classes,
                                                 size_t inputs, const double *centres,
                                                 const double *scales, const double *linear,
                                                 size_t units, const double *weights,
                                                 const double *masses, cpgd_predictor **out);
CPGD_API void cpgd_predictor_free(cpgd_predictor *predictor);

CPGD_API size_t cpgd_predictor_units(const cpgd_predictor *predictor);   /* 0 for NULL */
CPGD_API size_t cpgd_predictor_outputs(const cpgd_predictor *predictor); /* `classes`, or else 1 */

/* Copies out the arrays of its constructor; `weights` and `masses` hold `capacity` units. Any
 * array may be NULL if it is not wanted. */
CPGD_API cpgd_status cpgd_predictor_get(const cpgd_predictor *predictor, size_t capacity,
                                        double *centres, double *scales, double *linear,
                                        double *weights, double *masses);

/* predictions[samples][outputs], for x[samples][inputs]. The bytes of each depend on its own row
 * alone. It is NaN where an input that is read is not finite, or where f overflows. */
CPGD_API cpgd_status cpgd_predict(const cpgd_predictor *predictor, size_t samples, const double *x,
                                  double *predictions);

/* ---- Training one: make a learner, run its job, and take its predictor ---- */

typedef struct cpgd_learner cpgd_learner;

/* Sets up the problem of predicting y[samples] from x[samples][inputs]: standardised inputs, signed
 * masses, an unpenalised intercept and, if the rows support one, an unpenalised linear term. To
 * classify, each y is 0 or 1. */
CPGD_API cpgd_status cpgd_learner_new(cpgd_activation activation, cpgd_goal goal, size_t samples,
                                      size_t inputs, const double *x, const double *y,
                                      cpgd_learner **out);

/* The same for y from 0 to classes - 1, under cpgd_loss_softmax. Each hidden unit has an amplitude
 * over the classes, as in amplitudes.h, and its mass is the norm of that. There is no linear
 * term, and the job's last solve is a rough one. */
CPGD_API cpgd_status cpgd_learner_with_classes(cpgd_activation activation, size_t classes,
                                               size_t samples, size_t inputs, const double *x,
                                               const double *y, cpgd_learner **out);
CPGD_API void cpgd_learner_free(cpgd_learner *learner);

/* The job of `cpgd network`: cpgd_learner_choose_lambda unless lambda is set, and then cpgd_solve.
 * It takes a reference to the learner, and works on its solver. Each row is a hidden unit on the
 * standardised inputs, with the columns weight_1, weight_2, ..., bias and mass. The fit is
 * f[outputs][samples]. */
CPGD_API cpgd_status cpgd_learner_job(cpgd_learner *learner, cpgd_job **out);

/* The solver of that problem, which the learner owns; NULL for NULL. Set its lambda, seed, pool,
 * limits and progress as you like, but not its loss or its terms. */
CPGD_API cpgd_solver *cpgd_learner_solver(cpgd_learner *learner);

/* Lowers lambda along a warm-started path until the loss on held-out rows stops falling. The
 * solver is left with the best lambda and a start for it, also when `*outcome` is CPGD_CANCELLED or
 * CPGD_BUDGET_SPENT rather than CPGD_STATIONARY. Its limits apply to each solve of the path. */
CPGD_API cpgd_status cpgd_learner_choose_lambda(cpgd_learner *learner, cpgd_outcome *outcome);

/* The lambdas tried so far, and the mean loss of each on a held-out row. The length is 0 for NULL.
 * Either array may be NULL if it is not wanted. */
CPGD_API size_t cpgd_learner_path_length(const cpgd_learner *learner);
CPGD_API cpgd_status cpgd_learner_path(const cpgd_learner *learner, size_t capacity,
                                       double *lambdas, double *losses);

/* The network of the solver's present measure. */
CPGD_API cpgd_status cpgd_learner_predictor(cpgd_learner *learner, cpgd_predictor **out);

#endif
