/* Gotoh's three matrices, kept whole, and the way back through them. */
#ifndef BAMSIFT_TEST_TEXTBOOK_H
#define BAMSIFT_TEST_TEXTBOOK_H

#include "trial.h"

/* Each letter's name, for parasail and for people. */
#define LETTER_NAMES "=ACMGRSVTWYHKDBNX"

struct textbook {
    const uint8_t *query, *target;
    int rows, columns;
    struct scoring scoring;
    struct textbook_cell {
        int best, across, down;
    } * cells;
    struct peak peak;
};

int plain_substitution(const struct scoring *scoring, int a, int b);
struct scoring random_scoring(struct trial *trial);

/* With a path, an alignment may begin at any cell of the band, and never leaves it. The caller
 * frees the cells. */
struct textbook fill_textbook(const struct pair_set *set, const struct pair *pair,
                              const struct scoring *scoring, const int32_t *path);
struct textbook_cell *textbook_cell(const struct textbook *matrix, int row, int column);
/* Writes a CIGAR letter for each column of the alignment, the last first. Returns where it begins.
 */
struct peak follow_textbook(const struct textbook *matrix, char *letters);

#endif
