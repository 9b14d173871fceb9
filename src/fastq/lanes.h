/* Inside the reader: each file, and its records that no batch has been given yet. */
#ifndef BAMSIFT_FASTQ_LANES_H
#define BAMSIFT_FASTQ_LANES_H

#include <pthread.h>

#include "fastq/reader.h"

struct lane {
    struct fastq_file file;
    struct segment *open;        /* the text since the last whole record, or NULL */
    struct segment *head, *tail; /* those with records to be dealt */
    bool finished;
    size_t n_walked; /* bytes of the open text, in vain */
    uint64_t n_framed;

    /* Under the reader's lock. */
    struct progress {
        uint64_t n_records, size;
        double record_size; /* of late */
    } progress;
    uint64_t size_read;
};

struct fastq_reader {
    struct team *team;
    struct lane lanes[2];
    int n_lanes, n_mates;
    bool relayed;
    uint64_t n_dealt; /* records, or pairs */

    pthread_mutex_t lock;
    struct segment *spare, **all;
    size_t n_segments;
};

/* It has one user, and no text. NULL for want of memory. */
struct segment *take_segment(struct fastq_reader *reader);
void drop_segment(struct fastq_reader *reader, struct segment *segment);

/* Fails for the first mates in the batch whose names differ. */
CHECKED int check_names(const struct fastq_batch *batch, struct error *error);

#endif
