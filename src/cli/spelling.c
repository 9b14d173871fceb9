#include "cli/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/portable.h"

enum { LONGEST_WORD = 48, MOST_SLIPS = 3 };

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b) || (a == '_' && b == '-');
}

/* A slip is a letter added, dropped or changed, or two neighbours swapped. */
static size_t count_slips(const char *a, size_t n_a, const char *b, size_t n_b)
{
    size_t slips[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= n_a; i++) {
        for (size_t j = 0; j <= n_b; j++) {
            size_t least = MAX_OF(i, j);
            if (i && j)
                least = MIN_OF(slips[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]),
                               MIN_OF(slips[i - 1][j], slips[i][j - 1]) + 1);
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                least = MIN_OF(least, slips[i - 2][j - 2] + 1);
            slips[i][j] = least;
        }
    }
    return slips[n_a][n_b];
}

void consider_name(struct guess *guess, const char *name)
{
    if (MAX_OF(guess->length, strlen(name)) > LONGEST_WORD)
        return;
    size_t slips = count_slips(guess->word, guess->length, name, strlen(name));
    if (slips <= MIN_OF(guess->length / 3, MOST_SLIPS) && (!guess->best || slips < guess->slips)) {
        guess->best = name;
        guess->slips = slips;
    }
}
