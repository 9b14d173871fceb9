/* The room that one batch takes on its way through the steps. */
#ifndef BAMSIFT_ENGINE_SLOT_H
#define BAMSIFT_ENGINE_SLOT_H

#include "engine/route.h"

struct slot {
    struct engine *engine;
    struct device device;
    struct device host;   /* the CPU's, for what the run's back end leaves to it */
    struct work work;     /* its `batch` is the input until the output has been made */
    struct status status; /* as last fetched */
    bool last;
    struct route *route;
    uint64_t turn; /* grows from batch to batch */

    struct chunk chunk;
    struct parts parsed;
    struct fastq_batch reads; /* in place of those, for FASTQ */
    struct stream stream;
    uint8_t head[4];          /* the stream's first bytes */
    uint32_t input_size;      /* the stream's, and that of a record begun before it */
    uint32_t records_end;     /* of the last that ends in the stream */
    uint64_t first_record;    /* its number in the input, from 0 */
    uint64_t earlier_records; /* of those, in the files before its own */
    struct buffer packed, blocks, faults, origins, plain, offsets;

    struct buffer status_buffer, verdicts, measures, pieces_asked, wanted, pairs, arena;
    struct parts rows;
    struct buffer failures, expression_holds, md_repairs;
    struct slot *aside;              /* for its rejected records */
    struct slot *outlets[N_OUTLETS]; /* for FASTQ */
    struct buffer lined_up, directed, outlet_numbers;
    struct buffer searches, screen_places, hit_buffer;
    const int32_t *hits; /* in host memory */

    uint32_t output_size; /* with OUTPUT_LEAD */
    struct buffer places, output, output_offsets;

    struct counter *counters[N_SIDES], *counter; /* the last is that of the side being counted */
    uint64_t first_written; /* the batch's first record's number in the output */

    struct indexed_batch written; /* in host memory, as are the next three */
    struct batch fetched;
    const uint8_t *encoded;
    uint32_t *cut_list;
    struct buffer cuts, ends, deflated, entries;
    struct parts text;

    uint32_t n_dealt, n_pages; /* of a store's items, and of its pages */
    struct loaded_page *page_list;
    const uint32_t *page_numbers;
    struct buffer items, pages, page_blocks, marks, library_counts;
};

#endif
