/* Prints the status and message of each way in which a host can first reach BLAS. */
#include <cpgd.h>

#include <stdio.h>

static void show(cpgd_status status)
{
    printf("%d %s\n", (int)status, status == CPGD_OK ? "" : cpgd_last_error());
}

int main(void)
{
    const size_t pixels = 4;
    const double zero = 0, one = 1, upper = 4;
    double data[4] = {0, 1, 1, 0}, distance;
    cpgd_manifold *line = NULL;
    cpgd_model *blur = NULL;
    cpgd_loss *loss = NULL;
    cpgd_solver *solver = NULL;
    if (cpgd_manifold_box(1, &zero, &upper, &line) ||
        cpgd_model_gaussian(1, &pixels, &one, &blur) || cpgd_loss_squared(pixels, data, &loss))
        return 1;
    show(cpgd_solver_new(line, blur, loss, 0.1, &solver));
    show(cpgd_model_forward(blur, 1, &one, &one, data));
    show(cpgd_check_model(line, blur));
    show(cpgd_cone_distance(line, 1, 1, 1, &zero, &one, &one, &one, &distance));
    cpgd_solver_free(solver);
    cpgd_loss_free(loss);
    cpgd_model_free(blur);
    cpgd_manifold_free(line);
    return 0;
}
