/* A user's phi as a table: its images of sources around the middle of the frame. */
#include "model/blur/sampled.h"

#include "model/blur/table.h"
#include "model/model.h"
#include "simd/dense.h"

enum { SHIFTS = 3 };                 /* along each axis; odd, so that the middle one is a sample */
static const double faintest = 1e-6; /* share of the peak at which the table ends */

/* Sets the least radii about the middle pixel that hold the light. */
static void find_radii(const double *image, const size_t *shape, size_t *radii)
{
    const double bar = faintest * DENSE->largest(shape[0] * shape[1], image);
    for (size_t k = 0; k < shape[0] * shape[1]; k++) {
        const size_t place[] = {k / shape[1], k % shape[1]};
        for (size_t a = 0; a < 2 && fabs(image[k]) > bar; a++) {
            const size_t middle = shape[a] / 2,
                         apart = MAX(place[a], middle) - MIN(place[a], middle);
            radii[a] = MAX(radii[a], MIN(apart + 1, (shape[a] - 1) / 2));
        }
    }
}

/* A source moved against an axis by a share of a pixel gives the samples that lie that far along
 * it. */
static cpgd_status shifted_image(cpgd_model *model, const size_t *shape, const size_t *shifts,
                                 double *image)
{
    double point[2];
    for (size_t a = 0; a < 2; a++)
        point[a] =
            floor((double)shape[a] / 2) + 0.5 - ((double)shifts[a] - (SHIFTS - 1) / 2.0) / SHIFTS;
    return cpgd_model_forward(model, 1, point + (shape[0] == 1), &(double){1}, image);
}

cpgd_status cpgd__blur_of_model(cpgd_model *model, const size_t *shape, blur **out)
{
    if (model->blur) {
        TRY(cpgd__allocate(out, model->blur->bytes, 1));
        memcpy(*out, model->blur, model->blur->bytes);
        return CPGD_OK;
    }
    const size_t down = shape[0] == 1 ? 1 : SHIFTS, coordinates = shape[0] == 1 ? 1 : 2;
    REQUIRE(model->coordinates == coordinates,
            "The blur's model has %zu coordinates, but a place among the pixels has %zu.",
            model->coordinates, coordinates);
    OWNED_ARRAY double *image = NULL, *values = NULL;
    size_t radii[2] = {0, 0};
    TRY(ALLOCATE(image, shape[0] * shape[1]));
    TRY(shifted_image(model, shape, (size_t[]){SHIFTS / 2, SHIFTS / 2}, image));
    find_radii(image, shape, radii);
    const size_t rows = down * (2 * radii[0] + 1), columns = SHIFTS * (2 * radii[1] + 1);
    TRY(cpgd__require_table_size(1, (size_t[]){rows, columns}));
    TRY(ALLOCATE(values, rows * columns));
    const double *corner = image + (shape[0] / 2 - radii[0]) * shape[1] + shape[1] / 2 - radii[1];
    for (size_t shift = 0; shift < down * SHIFTS; shift++) {
        const size_t shifts[] = {shift / SHIFTS, shift % SHIFTS};
        TRY(shifted_image(model, shape, shifts, image));
        for (size_t i = shifts[0]; i < rows; i += down)
            for (size_t j = shifts[1]; j < columns; j += SHIFTS)
                values[i * columns + j] = corner[i / down * shape[1] + j / SHIFTS];
    }
    return cpgd__blur_of_table(&(blur_samples){1, {rows, columns}, SHIFTS, 1, values}, out);
}
