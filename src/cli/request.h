/* From a command line to its finished outputs, without printing or exiting. */
#ifndef BAMSIFT_CLI_REQUEST_H
#define BAMSIFT_CLI_REQUEST_H

#include "cli/options.h"

enum { EXIT_USAGE = 2, EXIT_GATE = 3 };

/* Ends with NULL. */
extern const struct command *const commands[];
const struct command *find_command(const char *name);

/* argv[1] is the command's name. Call free_request whatever this returns. */
CHECKED int read_request(const struct command *command, int argc, char **argv,
                         struct request *request, struct error *error);
CHECKED int run_request(const struct command *command, struct request *request,
                        struct outputs *outputs, struct outcome *outcome, struct error *error);
void free_request(struct request *request);

/* Names come from users and files, and must not break a header or a one-line message. */
char *flatten(char *text);

#endif
