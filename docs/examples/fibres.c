/* Fibre directions in diffusion-MRI voxels, from one shell of measurements.
 *
 *     fibres                            a few simulated voxels
 *     fibres GRADIENTS.csv VOXELS.csv   rows of b,gx,gy,gz and rows of i,j,k,s0,s1,...
 *
 * Each voxel is an isotropic part, which is free of penalty, plus a measure on the axes. It prints
 * a row for each fibre, or one without a fibre, and every row has its voxel's status. The
 * fractions are the minimiser's, so the penalty has shrunk them. */
#include <cpgd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 512, PASSES = 2 };
static const double ALONG = 1.6e-3, ACROSS = 0.3e-3; /* mm^2/s */
static const double LEAST_B = 50;                    /* below it a measurement is unweighted */
static const double THRESHOLD = 3;                   /* in standard deviations of the noise */

typedef struct scheme {
    size_t count;
    double b[MOST], directions[MOST][3];
} scheme;

typedef struct fitter {
    const scheme *all;
    scheme shell; /* the weighted measurements */
    cpgd_solver *solver;
    double contrast; /* the norm of one fibre's signal, less its mean */
} fitter;

typedef struct voxel {
    const char *status;
    size_t count;
    double axes[MOST][3], fractions[MOST];
} voxel;

static double scatter(size_t count, const double *values)
{
    double mean = 0, squares = 0;
    for (size_t k = 0; k < count; k++)
        mean += values[k] / (double)count;
    for (size_t k = 0; k < count; k++)
        squares += (values[k] - mean) * (values[k] - mean);
    return sqrt(squares);
}

/* One solver serves all voxels; only its loss changes. */
static int prepare(fitter *self, const scheme *all)
{
    scheme *shell = &self->shell;
    double ones[MOST], signal[MOST];
    *self = (fitter){.all = all};
    for (size_t k = 0; k < all->count; k++) {
        shell->b[shell->count] = all->b[k];
        for (size_t c = 0; c < 3; c++)
            shell->directions[shell->count][c] = all->directions[k][c];
        ones[k] = 1;
        shell->count += all->b[k] >= LEAST_B;
    }
    cpgd_manifold *axes = NULL;
    cpgd_model *model = NULL;
    cpgd_loss *loss = NULL;
    const int failed =
        cpgd_manifold_axes(2, &axes) ||
        cpgd_model_fibre(shell->count, shell->b, *shell->directions, ALONG, ACROSS, &model) ||
        cpgd_model_forward(model, 1, (double[]){0, 0, 1}, ones, signal) ||
        cpgd_loss_squared(shell->count, signal, &loss) ||
        cpgd_solver_new(axes, model, loss, 1, &self->solver) ||
        cpgd_set_terms(self->solver, 1, NULL, NULL, ones);
    self->contrast = failed ? 0 : scatter(shell->count, signal);
    cpgd_manifold_free(axes);
    cpgd_model_free(model);
    cpgd_loss_free(loss);
    return failed;
}

/* Lambda is a multiple of the noise in J'. The first pass guesses a low noise, so that it leaves no
 * fibre in the residuals from which the second takes the true one. */
static int solve(const fitter *self, const double *signal, voxel *out)
{
    const size_t n = self->shell.count;
    double noise = 0.1 * scatter(n, signal) / sqrt((double)n), residuals[MOST];
    for (int pass = 0; pass < PASSES; pass++) {
        cpgd_outcome outcome;
        if (cpgd_set_lambda(self->solver, THRESHOLD * fmax(noise, 1e-3) * self->contrast) ||
            cpgd_solve(self->solver, &outcome) || cpgd_get_fit(self->solver, MOST, residuals))
            return 1;
        out->status = cpgd_outcome_name(outcome);
        out->count = cpgd_particle_count(self->solver);
        for (size_t k = 0; k < n; k++)
            residuals[k] -= signal[k];
        noise = scatter(n, residuals) / sqrt(fmax(1, (double)n - 1 - 3 * (double)out->count));
    }
    return cpgd_get_particles(self->solver, MOST, *out->axes, out->fractions) != CPGD_OK;
}

/* A voxel that fails, as one with a NaN does, leaves the solver ready for the next. */
static void fit(const fitter *self, const double *measured, voxel *out)
{
    double signal[MOST] = {0}, unweighted = 0;
    size_t n = 0;
    for (size_t k = 0; k < self->all->count; k++)
        if (self->all->b[k] >= LEAST_B)
            signal[n++] = measured[k];
        else
            unweighted += measured[k] / (double)(self->all->count - self->shell.count);
    out->count = 0;
    out->status = "no unweighted signal";
    if (!(unweighted > 0))
        return;
    for (size_t k = 0; k < n; k++)
        signal[k] /= unweighted;
    cpgd_loss *loss = NULL;
    if (cpgd_loss_squared(n, signal, &loss) || cpgd_set_loss(self->solver, loss) ||
        cpgd_set_particles(self->solver, 0, NULL, NULL) || solve(self, signal, out)) {
        out->count = 0;
        out->status = cpgd_last_error();
    }
    cpgd_loss_free(loss);
}

static void print_voxel(const double *place, const voxel *found)
{
    for (size_t i = 0; i < found->count || i == 0; i++) {
        const double *x = found->axes[i];
        printf("%g,%g,%g,\"%s\",", place[0], place[1], place[2], found->status);
        if (found->count)
            printf("%.4f,%.4f,%.4f,%.4f\n", found->fractions[i], x[0], x[1], x[2]);
        else
            printf(",,,\n");
    }
}

/* The numbers of the next row, with NaN for a field that holds none; 0 at the end of the file. */
static size_t read_row(FILE *file, size_t most, double *row)
{
    static char line[32 * MOST];
    if (!fgets(line, sizeof line, file))
        return 0;
    size_t count = 0;
    for (char *field = line, *end; count < most; field = end + 1) {
        const double number = strtod(field, &end);
        row[count++] = end > field ? number : NAN;
        while (*end && *end != ',')
            end++;
        if (!*end)
            break;
    }
    return count;
}

static void read_scheme(FILE *file, scheme *all)
{
    double row[4];
    for (size_t fields; all->count < MOST && (fields = read_row(file, 4, row));)
        if (fields == 4 && !isnan(row[0])) { /* not the header */
            all->b[all->count] = row[0];
            for (size_t c = 0; c < 3; c++)
                all->directions[all->count][c] = row[1 + c];
            all->count++;
        }
}

static void fit_file(const fitter *self, FILE *file)
{
    static voxel found;
    double row[4 + MOST] = {0};
    for (size_t fields; (fields = read_row(file, 4 + MOST, row));) {
        if (fields < 3 || isnan(row[0]))
            continue;
        found = (voxel){.status = "wrong number of measurements"};
        if (fields == 3 + self->all->count)
            fit(self, row + 3, &found);
        print_voxel(row, &found);
    }
}

/* One unweighted measurement, and 64 on a spiral over a hemisphere. */
static void simulate_scheme(scheme *all)
{
    all->count = 65;
    for (size_t k = 1; k < all->count; k++) {
        const double z = ((double)k - 0.5) / 64, angle = 2.399963229728653 * (double)k;
        all->b[k] = 2000;
        all->directions[k][0] = sqrt(1 - z * z) * cos(angle);
        all->directions[k][1] = sqrt(1 - z * z) * sin(angle);
        all->directions[k][2] = z;
    }
}

/* Voxel i has fibres along the first i axes of space, and a ripple for noise. */
static void simulate_voxel(const scheme *all, size_t fibres, double *measured)
{
    for (size_t k = 0; k < all->count; k++) {
        const double b = all->b[k], *u = all->directions[k];
        measured[k] = (fibres ? 0 : exp(-b * 0.8e-3)) + 0.01 * sin(1e3 * (double)(k * k));
        for (size_t c = 0; c < fibres; c++)
            measured[k] += exp(-b * (ACROSS + (ALONG - ACROSS) * u[c] * u[c])) / (double)fibres;
    }
}

static void fit_simulated(const fitter *self)
{
    static voxel found;
    for (size_t i = 0; i < 5; i++) {
        double measured[MOST] = {0};
        simulate_voxel(self->all, i % 4, measured);
        if (i == 4)
            measured[7] = NAN;
        fit(self, measured, &found);
        print_voxel((double[]){(double)i, 0, 0}, &found);
    }
}

int main(int argc, char **argv)
{
    static scheme all;
    static fitter self;
    FILE *files[2] = {NULL, NULL};
    int failed = argc != 1 && argc != 3;
    if (failed)
        fprintf(stderr, "usage: fibres [GRADIENTS.csv VOXELS.csv]\n");
    for (int i = 1; i < argc && !failed; i++) {
        files[i - 1] = fopen(argv[i], "r");
        failed = !files[i - 1];
        if (failed)
            perror(argv[i]);
    }
    if (files[1])
        read_scheme(files[0], &all);
    else
        simulate_scheme(&all);
    if (!failed && prepare(&self, &all)) {
        fprintf(stderr, "fibres: %s\n", cpgd_last_error());
        failed = 1;
    }
    if (!failed) {
        printf("i,j,k,status,fraction,x,y,z\n");
        if (files[1])
            fit_file(&self, files[1]);
        else
            fit_simulated(&self);
    }
    cpgd_solver_free(self.solver);
    for (int i = 0; i < 2; i++)
        if (files[i])
            fclose(files[i]);
    return failed;
}
