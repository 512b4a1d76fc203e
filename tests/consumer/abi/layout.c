/* What compiled clients rely on and abidiff cannot see or could be told to overlook: the place of
 * each callback, the flag bits, and that a table of another length is read no further than it goes.
 */
#include "support/check.h"

#define AT(table, member, slot)                                                                    \
    _Static_assert(offsetof(table, member) == (slot) * sizeof(void *), "a member has moved")

AT(cpgd_manifold_ops, struct_size, 0);
AT(cpgd_manifold_ops, destroy, 1);
AT(cpgd_manifold_ops, project, 2);
AT(cpgd_manifold_ops, retract, 3);
AT(cpgd_manifold_ops, sample, 4);
AT(cpgd_manifold_ops, difference, 5);
AT(cpgd_manifold_ops, frame, 6);
AT(cpgd_manifold_ops, walls, 7);
AT(cpgd_manifold_ops, flags, 8);

AT(cpgd_model_ops, struct_size, 0);
AT(cpgd_model_ops, destroy, 1);
AT(cpgd_model_ops, workspace_new, 2);
AT(cpgd_model_ops, workspace_free, 3);
AT(cpgd_model_ops, phi, 4);
AT(cpgd_model_ops, grad_phi, 5);
AT(cpgd_model_ops, forward, 6);
AT(cpgd_model_ops, adjoint, 7);
AT(cpgd_model_ops, hessian, 8);
AT(cpgd_model_ops, select, 9);
AT(cpgd_model_ops, resolution, 10);
AT(cpgd_model_ops, reach, 11);
AT(cpgd_model_ops, interaction, 12);
AT(cpgd_model_ops, patch, 13);
AT(cpgd_model_ops, scan_start, 14);
AT(cpgd_model_ops, scan, 15);
AT(cpgd_model_ops, bound, 16);
AT(cpgd_model_ops, crop, 17);
AT(cpgd_model_ops, flags, 18);

AT(cpgd_loss_ops, struct_size, 0);
AT(cpgd_loss_ops, destroy, 1);
AT(cpgd_loss_ops, value, 2);
AT(cpgd_loss_ops, gradient, 3);
AT(cpgd_loss_ops, curvature, 4);
AT(cpgd_loss_ops, pointwise, 5);
AT(cpgd_loss_ops, flags, 6);
AT(cpgd_loss_ops, hessian_times, 7);

AT(cpgd_profile_ops, struct_size, 0);
AT(cpgd_profile_ops, destroy, 1);
AT(cpgd_profile_ops, evaluate, 2);
AT(cpgd_profile_ops, bound, 3);
AT(cpgd_profile_ops, flags, 4);

AT(cpgd_zonal_ops, struct_size, 0);
AT(cpgd_zonal_ops, destroy, 1);
AT(cpgd_zonal_ops, evaluate, 2);
AT(cpgd_zonal_ops, flags, 3);

AT(cpgd_function_ops, struct_size, 0);
AT(cpgd_function_ops, destroy, 1);
AT(cpgd_function_ops, evaluate, 2);
AT(cpgd_function_ops, flags, 3);

_Static_assert(CPGD_CONCURRENT == 1 && CPGD_NONSMOOTH == 2, "a flag changed its value");

/* The model's table as a client with an older header has it. */
typedef struct short_model_ops {
    size_t struct_size;
    void (*destroy)(void *user);
    int (*workspace_new)(void *user, void **workspace);
    void (*workspace_free)(void *workspace);
    int (*phi)(void *user, size_t count, const double *points, double *out);
    int (*grad_phi)(void *user, size_t count, const double *points, double *out);
} short_model_ops;

static int square(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        out[i] = points[i] * points[i];
    return 0;
}

static int twice(void *user, size_t count, const double *points, double *out)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        out[i] = 2 * points[i];
    return 0;
}

static void assert_squares(const void *table)
{
    cpgd_model *model;
    double f;
    assert_ok(cpgd_model_custom(table, NULL, 1, 1, &model));
    assert_ok(cpgd_model_forward(model, 2, (double[]){3, 4}, (double[]){1, 2}, &f));
    assert_near(f, 41, 0);
    cpgd_model_free(model);
}

static void bytes_after_a_shorter_table_are_ignored(void **state)
{
    (void)state;
    struct {
        short_model_ops ops;
        unsigned char rubbish[sizeof(cpgd_model_ops)];
    } client = {{sizeof client.ops, .phi = square, .grad_phi = twice}, {0}};
    memset(client.rubbish, 0xA5, sizeof client.rubbish);
    assert_squares(&client);
}

static void a_longer_table_needs_a_zero_tail(void **state)
{
    (void)state;
    struct {
        cpgd_model_ops ops;
        void *later;
    } client = {{sizeof client, .phi = square, .grad_phi = twice}, NULL};
    assert_squares(&client);
    client.later = &client;
    cpgd_model *model;
    assert_fails(cpgd_model_custom(&client.ops, NULL, 1, 1, &model), CPGD_ERROR_ARGUMENT, "beyond");
}

/* A later release's flag asks for something that this one cannot honour. */
static void unknown_flags_are_refused(void **state)
{
    (void)state;
    cpgd_manifold *manifold, *circle;
    cpgd_model *model;
    cpgd_loss *loss;
    cpgd_solver *solver;
    assert_ok(cpgd_manifold_torus(1, &circle));
    for (uint64_t bit = 2 * CPGD_NONSMOOTH; bit; bit *= 2) {
#define TABLE(type) &(type){sizeof(type), .flags = bit | CPGD_CONCURRENT}
        assert_refused(cpgd_manifold_custom(TABLE(cpgd_manifold_ops), NULL, 1, 1, &manifold),
                       "`flags`");
        assert_refused(cpgd_model_custom(TABLE(cpgd_model_ops), NULL, 1, 1, &model), "`flags`");
        assert_refused(cpgd_loss_custom(TABLE(cpgd_loss_ops), NULL, 1, &loss), "`flags`");
        assert_refused(cpgd_function_solver(TABLE(cpgd_function_ops), NULL, circle, &solver),
                       "`flags`");
        assert_refused(
            cpgd_model_zonal(TABLE(cpgd_zonal_ops), NULL, 2, 1, (double[]){1, 0}, &model),
            "`flags`");
        assert_refused(cpgd_model_separable(TABLE(cpgd_profile_ops), NULL, 1, (size_t[]){8}, NULL,
                                            NULL, &model),
                       "`flags`");
    }
    cpgd_manifold_free(circle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_after_a_shorter_table_are_ignored),
        cmocka_unit_test(a_longer_table_needs_a_zero_tail),
        cmocka_unit_test(unknown_flags_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
