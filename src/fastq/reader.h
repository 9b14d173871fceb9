/* FASTQ, from one file or from two of mates, as batches of unaligned BAM records. A batch takes
 * these steps:
 *
 *   fastq_read     in order    takes segments of each file; ordinary gzip is inflated here
 *   fastq_frame    any order   gets their text, and finds records from a guess at the first
 *   fastq_deal     in order    checks the guesses, and gives the batch equally many of each mate
 *   fastq_measure  any order
 *   fastq_pack     any order   a mate follows its first read
 */
#ifndef BAMSIFT_FASTQ_READER_H
#define BAMSIFT_FASTQ_READER_H

#include "base/streams.h"
#include "base/team.h"
#include "fastq/file.h"
#include "fastq/pack.h"

/* Records, or pairs of them, that lie in one segment for each mate. */
struct run {
    struct segment *segments[2];
    uint32_t firsts[2], count;
    uint64_t number;        /* of the first, in its file or files */
    uint32_t index, offset; /* of the first record in the batch */
    uint64_t size;
};

struct fastq_batch {
    struct fastq_reader *reader;
    struct segment **segments[2];
    uint32_t n_segments[2];
    size_t wanted[2];
    bool last;

    struct run *runs;
    size_t n_runs, runs_capacity;
    uint64_t first_record;
    uint32_t n_records, size;
    uint8_t *bytes;
    uint32_t *offsets;
};

struct fastq_input {
    const char *path, *mate_path; /* the second is NULL for one file */
    hFILE *stream;                /* of the first, which is taken over */
    const struct relay *relay;
    bool interleaved, ignore_missing_eof;
};

/* Call fastq_close whatever this returns. */
CHECKED int fastq_open(const struct fastq_input *input, struct team *team,
                       struct fastq_reader **reader, struct error *error);
void fastq_close(struct fastq_reader *reader);

bool fastq_is_paired(const struct fastq_reader *reader);
/* About how much text there is; UINT64_MAX for a pipe. */
uint64_t fastq_weigh(const struct fastq_reader *reader);
/* How much of that fastq_read has taken. */
uint64_t fastq_weight_read(const struct fastq_reader *reader);
/* The file of the batches' record `index`, whose own number there it gives, counting from 1. */
const char *fastq_locate(const struct fastq_reader *reader, uint64_t index, uint64_t *number);

/* `goal` is of bytes of text. */
CHECKED int fastq_read(struct fastq_reader *reader, struct fastq_batch *batch, size_t goal,
                       struct error *error);
CHECKED int fastq_frame(struct fastq_batch *batch, struct error *error);
CHECKED int fastq_deal(struct fastq_batch *batch, struct error *error);
/* Sets the batch's size, for which the caller then gives it `bytes` and `offsets`. */
CHECKED int fastq_measure(struct fastq_batch *batch, const struct packing *packing,
                          struct error *error);
CHECKED int fastq_pack(struct fastq_batch *batch, const struct packing *packing,
                       struct error *error);
void fastq_batch_free(struct fastq_batch *batch);

#endif
