#include "io/screen.h"

#include <ctype.h>

#include "base/system.h"
#include "io/lines.h"
#include "record/letters.h"

enum { MOST_BASES = 16000000, MOST_SEQUENCES = 1000000, PREFETCH_AHEAD = 24 };
_Static_assert(MOST_BASES < 1 << POSITION_BITS && MOST_SEQUENCES < 1 << SEQUENCE_BITS, "");

static int mark_start(struct screen *screen, struct error *error)
{
    uint32_t start = screen->index.size;
    return kputsn_(&start, sizeof start, &screen->starts) < 0 ? fail_memory(error) : 0;
}

static int begin_sequence(struct screen *screen, const char *title, struct error *error)
{
    title += strspn(title, " \t");
    if (screen->index.n_sequences++ == MOST_SEQUENCES)
        return fail(error, "there are more than the limit of %d sequences", MOST_SEQUENCES);
    return words_add(&screen->words, title, strcspn(title, " \t"), error)
               ? -1
               : mark_start(screen, error);
}

static int read_fasta_line(void *context, char *line, struct error *error)
{
    struct screen *screen = context;
    if (*line == '>')
        return begin_sequence(screen, line + 1, error);
    if (*line == ';' || *line == '#')
        return 0;
    if (screen->index.n_sequences == 0)
        return fail(error, "this is not FASTA, which begins with > and a name");
    if (ks_expand(&screen->bases, strlen(line) / 2 + 1 + BUFFER_PADDING))
        return fail_memory(error);
    uint8_t *bases = (uint8_t *)screen->bases.s;
    uint32_t size = screen->index.size;
    for (const uint8_t *letter = (uint8_t *)line; *letter && size <= MOST_BASES; letter++) {
        if (isblank(*letter))
            continue;
        if (!is_base_letter(*letter))
            return fail(error, "column %td does not hold a base", (char *)letter - line + 1);
        put_base(bases, size++, code_of_letter(*letter));
    }
    screen->index.size = size;
    screen->bases.l = (size + 1) / 2;
    return size > MOST_BASES
               ? fail(error, "there are more than the limit of %d million bases to screen against",
                      MOST_BASES / 1000000)
               : 0;
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static void list_names(struct screen *screen)
{
    char **next = screen->names;
    FOR_EACH_WORD (name, &screen->words)
        *next++ = name;
}

/* Reports go by name. */
static int check_sequences(struct screen *screen, const char *path, struct error *error)
{
    const struct seed_index *index = &screen->index;
    list_names(screen);
    qsort(screen->names, index->n_sequences, sizeof(char *), compare_names);
    for (uint32_t i = 1; i < index->n_sequences; i++)
        if (strcmp(screen->names[i - 1], screen->names[i]) == 0)
            return fail(error, "%s: two sequences are named %s", path, screen->names[i]);
    list_names(screen);
    return 0;
}

int screen_read(struct screen *screen, const char *path, struct error *error)
{
    struct seed_index *index = &screen->index;
    if (read_each_line(path, read_fasta_line, screen, error) || mark_start(screen, error))
        return -1;
    if (index->size == 0)
        return fail(error, "%s: there are no bases to screen against", path);
    if (!(screen->names = calloc(index->n_sequences, sizeof(char *))))
        return fail_memory(error);
    memset(screen->bases.s + screen->bases.l, 0, BUFFER_PADDING);
    index->bases = (uint8_t *)screen->bases.s;
    index->starts = (uint32_t *)screen->starts.s;
    index->bucket_bases = (uint32_t)MIN_OF(bit_width(index->size) / 2 + 2, MOST_BUCKET_BASES);
    return check_sequences(screen, path, error);
}

struct index_sizes screen_sizes(const struct screen *screen)
{
    const struct seed_index *index = &screen->index;
    return (struct index_sizes){screen->bases.l, screen->starts.l,
                                (((size_t)1 << 2 * index->bucket_bases) + 2) * sizeof(uint32_t),
                                index->size * sizeof(uint32_t)};
}

static inline uint32_t code_at(const struct seed_index *index, uint32_t position)
{
    return seed_code(sixteen_bases(index->bases, position));
}

static inline uint32_t bucket_at(const struct seed_index *index, uint32_t position)
{
    return bucket_of(index, code_at(index, position));
}

/* A counting sort, which leaves each bucket in order of position. No piece begins with N. */
int screen_index(struct screen *screen, struct error *error)
{
    struct index_sizes sizes = screen_sizes(screen);
    uint32_t *buckets = pages_allocate(sizes.buckets), *entries = pages_allocate(sizes.entries);
    if (!entries || !buckets) {
        pages_release(entries ? entries : buckets, entries ? sizes.entries : sizes.buckets);
        return fail_memory(error);
    }
    screen->index.buckets = buckets;
    screen->index.entries = entries;
    const struct seed_index index = screen->index;
    for (uint32_t at = 0; at < index.size; at++) {
        prefetch(&buckets[bucket_at(&index, at + PREFETCH_AHEAD) + 2]);
        buckets[bucket_at(&index, at) + 2] += base_at(index.bases, at) != BASE_N;
    }
    for (size_t i = 1; i < sizes.buckets / sizeof *buckets; i++)
        buckets[i] += buckets[i - 1];
    for (uint32_t at = 0; at < index.size; at++) {
        prefetch(&buckets[bucket_at(&index, at + 2 * PREFETCH_AHEAD) + 1]);
        prefetch(&entries[buckets[bucket_at(&index, at + PREFETCH_AHEAD) + 1]]);
        if (base_at(index.bases, at) != BASE_N)
            entries[buckets[bucket_at(&index, at) + 1]++] =
                entry_bits(&index, code_at(&index, at)) | at;
    }
    return 0;
}

void screen_free(struct screen *screen)
{
    struct index_sizes sizes = screen_sizes(screen);
    pages_release((void *)screen->index.buckets, sizes.buckets);
    pages_release((void *)screen->index.entries, sizes.entries);
    ks_free(&screen->bases);
    ks_free(&screen->starts);
    ks_free(&screen->words.text);
    free(screen->names);
}
