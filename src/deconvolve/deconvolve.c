/* cpgd deconvolve: its options. */
#include "base/message.h"
#include "deconvolve/batch.h"
#include "subcommands.h"

int deconvolve_main(int argc, const char **argv)
{
    static const char *const losses[] = {"squared", "poisson", NULL}; /* by cpgd_image_loss */
    movie self = {.given = settings_default(), .sigma = NAN, .pixel_size = NAN, .psf_step = NAN};
    double *given = self.given.of;
    const char **figures = self.camera.texts;
    bool holds_sigma = false;
    uint64_t cutoff = NOT_GIVEN;
    const char *loss = *losses;
    frame_options reading = {0};
    const option own[] = {
        {"sigma", OPTION_POSITIVE, &self.sigma, "S",
         "a Gaussian blur of width S pixels; without --lambda, the start from which it is learnt"},
        {"hold-sigma", OPTION_FLAG, &holds_sigma, NULL, "keep exactly the Gaussian of --sigma"},
        {"psf", OPTION_TEXT, &self.psf, "FILE.tif", "a measured blur: a bead's image or stack"},
        {"psf-step", OPTION_POSITIVE, &self.psf_step, "NM", "the distance between its slices"},
        {"cutoff", OPTION_WHOLE, &cutoff, "K",
         "the blur is periodic and keeps frequencies up to K"},
        {"lambda", OPTION_NOT_NEGATIVE, given + CPGD_SETTING_LAMBDA, "L",
         "write the minimiser for this penalty (default: the sources that stand out of the noise)"},
        {"background", OPTION_NUMBER, given + CPGD_SETTING_BACKGROUND, "B",
         "a constant under every pixel (default: a smooth one is fitted)"},
        {"background-spacing", OPTION_POSITIVE, given + CPGD_SETTING_BACKGROUND_SPACING, "D",
         "pixels between the knots of a fitted background"},
        {"loss", OPTION_TEXT, &loss, "NAME", "'squared' (the default) or 'poisson'"},
        {"offset", OPTION_TEXT, figures + OFFSET, "O|MAP",
         "the camera's value for no light (default: 0)"},
        {"gain", OPTION_TEXT, figures + GAIN, "G|MAP",
         "the camera's step for one photon (default: 1)"},
        {"read-noise", OPTION_TEXT, figures + READ_NOISE, "R|MAP",
         "its standard deviation in photons (default: estimated)"},
        {"read-variance", OPTION_TEXT, figures + READ_VARIANCE, "V|MAP",
         "or its variance in the camera's units"},
        {"saturation", OPTION_NUMBER, given + CPGD_SETTING_SATURATION, "V",
         "mask pixels from this value up (default: detected)"},
        {"noise", OPTION_POSITIVE, given + CPGD_SETTING_NOISE, "S",
         "a pixel's standard deviation (default: estimated)"},
        {"false-alarms", OPTION_POSITIVE, given + CPGD_SETTING_FALSE_ALARMS, "P",
         "the chance of any atom in a frame of pure noise (default: 0.01)"},
        {"merge", OPTION_NOT_NEGATIVE, given + CPGD_SETTING_MERGE, "D",
         "also merge all atoms within D pixels"},
        {"signed", OPTION_FLAG, &self.is_signed, NULL, "masses may be negative"},
        {"pixel-size", OPTION_POSITIVE, &self.pixel_size, "NM",
         "write columns for ThunderSTORM and Picasso"},
        {"roi", OPTION_TEXT, &reading.region, "X,Y,W,H",
         "a part of each frame: its corner, counted from 0, and its size"},
        {"frames", OPTION_TEXT, &reading.range, "A-B", "a part of a stack, counted from 1"},
        {"channel", OPTION_TEXT, &reading.labels[CHANNEL], "N",
         "one of a TIFF's channels, or 'all'"},
        {"position", OPTION_TEXT, &reading.labels[POSITION], "N",
         "one of its stage positions, or 'all'"},
        {"value", OPTION_TEXT, &reading.table.value, "COLUMN",
         "the table's column that is the signal"},
        {"x", OPTION_TEXT, &reading.table.x, "COLUMN",
         "its coordinate, for positions in those units, or 'none'"},
        {"image", OPTION_FLAG, &reading.table.image, NULL, "all the table's columns are pixels"}};
    const options common = options_parse_inputs(
        argc, argv,
        "[OPTION...] INPUT...\n"
        "Finds point sources in a signal, an image or a stack: a TIFF or a table.",
        LENGTH(own), own);
    given[CPGD_SETTING_LOSS] = (double)option_choice("loss", loss, losses);
    given[CPGD_SETTING_HOLD_SIGMA] = holds_sigma ? 1 : NAN;
    self.cutoff = cutoff == NOT_GIVEN ? NAN : (double)cutoff;
    movie_check(&self);
    run whole = run_start(common);
    movie_open(&self, &common, reading);
    const verdict result = batch_solve(&whole, &self);
    movie_close(&self);
    return run_finish(&whole, &result);
}
