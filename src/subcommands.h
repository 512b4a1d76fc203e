/* Each takes the arguments from its own name on, and returns the exit status. */
#ifndef COMMAND_SUBCOMMANDS_H
#define COMMAND_SUBCOMMANDS_H

int deconvolve_main(int argc, const char **argv);
int spectrum_main(int argc, const char **argv);
int mixture_main(int argc, const char **argv);
int network_main(int argc, const char **argv);
int predict_main(int argc, const char **argv);

#endif
