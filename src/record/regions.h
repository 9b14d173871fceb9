/* Stretches of contigs, in one block of memory that either device can search. */
#ifndef BAMSIFT_RECORD_REGIONS_H
#define BAMSIFT_RECORD_REGIONS_H

#include "base/portable.h"

/* From 0, without its end. */
struct span {
    int32_t contig;
    uint32_t start, end;
};

#define SPAN_OPEN_END UINT32_MAX

/* In order, and not overlapping. */
struct regions {
    const struct span *spans; /* NULL if no regions were given */
    uint32_t count;
};

/* The first span that ends after the position, on its contig or a later one. */
SHARED uint32_t first_span_after(const struct regions *regions, int32_t contig, int64_t position)
{
    uint32_t low = 0;
    for (uint32_t high = regions->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const struct span *span = &regions->spans[middle];
        if (span->contig < contig || (span->contig == contig && span->end <= position))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SHARED bool span_begins_before(const struct regions *regions, uint32_t index, int32_t contig,
                               int64_t end)
{
    return index < regions->count && regions->spans[index].contig == contig &&
           regions->spans[index].start < end;
}

/* The first span that overlaps [start, end), or NULL. */
SHARED const struct span *find_span(const struct regions *regions, int32_t contig, int64_t start,
                                    int64_t end)
{
    uint32_t index = first_span_after(regions, contig, start);
    return span_begins_before(regions, index, contig, end) ? &regions->spans[index] : NULL;
}

#endif
