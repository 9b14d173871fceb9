#include "io/crai.h"

#include <htslib/hts.h>
#include <stdlib.h>

#include "base/portable.h"
#include "io/lines.h"

static int read_entry(void *context, char *line, struct error *error)
{
    enum { CONTIG, START, SPAN, CONTAINER, SLICE, SIZE, N_FIELDS };
    struct crai *index = context;
    int64_t fields[N_FIELDS];
    for (int i = 0; i < N_FIELDS; i++) {
        const char *number = line;
        fields[i] = strtoll(number, &line, 10);
        if (line == number || (i != CONTAINER && llabs(fields[i] / 2) > INT32_MAX))
            return fail(error, "a CRAI index has %d numbers a line", N_FIELDS);
    }
    if (fields[CONTIG] < -1 || fields[CONTIG] > INT32_MAX)
        return fail(error, "the contig's number is not valid");
    if (hts_resize(struct crai_entry, index->count + 1, &index->capacity, &index->entries, 0))
        return fail_memory(error);
    index->entries[index->count++] =
        (struct crai_entry){(int32_t)fields[CONTIG], fields[START] - 1,
                            fields[START] + fields[SPAN], fields[CONTAINER], fields[SLICE]};
    return 0;
}

static int by_place(const void *a, const void *b)
{
    const struct crai_entry *first = a, *second = b;
    if (first->container != second->container)
        return first->container < second->container ? -1 : 1;
    if (first->slice != second->slice)
        return first->slice < second->slice ? -1 : 1;
    return ((uint32_t)first->contig > (uint32_t)second->contig) -
           ((uint32_t)first->contig < (uint32_t)second->contig);
}

int crai_read(const char *path, struct crai *index, struct error *error)
{
    index->count = 0;
    if (read_each_line(path, read_entry, index, error))
        return -1;
    if (index->count)
        qsort(index->entries, index->count, sizeof *index->entries, by_place);
    /* A span may leave out unmapped reads at its end. They lie no later than the next slice. */
    for (size_t i = 0; i < index->count; i++) {
        struct crai_entry *entry = &index->entries[i];
        bool goes_on = i + 1 < index->count && entry[1].contig == entry->contig;
        entry->end = goes_on ? MAX_OF(entry->end, entry[1].start + 2) : INT64_MAX;
    }
    return 0;
}
