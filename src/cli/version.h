/* bamsift version */
#ifndef BAMSIFT_CLI_VERSION_H
#define BAMSIFT_CLI_VERSION_H

void print_version(void);

#endif
