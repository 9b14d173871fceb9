/* Inside the source: the body as a stream of bytes, whatever it is read from. */
#ifndef BAMSIFT_IO_SOURCE_BYTES_H
#define BAMSIFT_IO_SOURCE_BYTES_H

#include "base/copies.h"
#include "io/source.h"
#include "record/regions.h"

struct visit {
    int64_t container, slice; /* as in struct crai_entry */
    struct regions asked;
};

/* The slices of a CRAM that are read for regions, in turn. */
struct visits {
    struct visit *list;
    size_t count, capacity, n_made;
    uint64_t n_bases; /* of their contigs, counted whenever that changes */
    int32_t last_contig;
};

struct source {
    const struct source_options *options;
    const char *name;
    struct team *team;
    struct fastq_reader *fastq; /* in place of `file` */
    htsFile *file;
    sam_hdr_t *header;
    enum htsExactFormat format;
    enum chunk_kind kind;

    int descriptor;    /* of a regular file of blocks or text, which is read in parallel; else -1 */
    int64_t file_size; /* -1 for a pipe */
    uint64_t offset;   /* in the file, of the next byte to be taken */
    kstring_t ahead;   /* read, and from `ahead_start` on not yet taken */
    size_t ahead_start;
    bool drained; /* nothing is left but what is in `ahead` */

    bam1_t *record;        /* set when htslib hands over the records one by one */
    struct slices *slices; /* set when CRAM is decoded a slice at a time */
    struct visits visits;
    uint64_t n_decoded, n_lines;
    double packed_share; /* of the last chunk's inflated size */
    bool after_eof_block;

    struct query *query;             /* set when regions are read */
    uint64_t body_start;             /* a virtual offset */
    uint64_t last_block;             /* no block is read that begins after this */
    uint64_t shard_size, tail_start; /* the second is the virtual offset of a shard's last bytes */
    uint32_t tail_size;
    bool at_tail;
    struct several *several; /* set when this stands for several inputs */

    /* Set when records are chosen one by one. It gives NULL at the end. */
    int (*pick)(struct source *source, const uint8_t **record, struct error *error);
    const uint8_t *picked; /* what a full chunk left of the last one */
    size_t picked_size;
    uint32_t origin;      /* of that record, if there are several inputs */
    struct copies copies; /* from the readers to the chunk being filled */
};

/* As source_open, for options->path alone. */
CHECKED int open_one(const struct source_options *options, struct team *team,
                     struct source **source, struct error *error);
void begin_chunk(struct chunk *chunk, const struct source *source, enum chunk_kind kind);
CHECKED int note_origin(struct chunk *chunk, uint32_t origin, struct error *error);
/* A chunk of the file itself, and one of picked records. */
CHECKED int read_body(struct source *source, struct chunk *chunk, struct error *error);
CHECKED int read_picked(struct source *source, struct chunk *chunk, struct error *error);

/* Needs the descriptor. Any number of threads at a time. */
CHECKED int source_read_at(const struct source *source, void *to, size_t size, uint64_t offset,
                           struct error *error);
/* Takes `wanted` bytes, or fewer at the end. */
CHECKED int source_take(struct source *source, uint8_t *to, size_t wanted, size_t *taken,
                        struct error *error);
/* Returns the end of what was last taken. */
CHECKED int source_give_back(struct source *source, const uint8_t *bytes, size_t size,
                             struct error *error);
CHECKED int source_missing_eof(const struct source *source, struct error *error);
/* For the record after the `n_decoded` that were read well. */
CHECKED int fail_decoding(const struct source *source, const char *cause, bool by_htslib,
                          struct error *error);

CHECKED int open_regions(struct source *source, struct error *error);
/* `asked` may also be one span whose contig is HTS_IDX_START or HTS_IDX_NOCOOR. */
bool asks_for(const struct regions *asked, int32_t contig, int64_t start, int64_t end);
/* Returns as sam_read1 does. */
int read_region_record(struct source *source);
uint64_t weigh_regions(const struct source *source);
void close_regions(struct query *query);

bool is_fastq(const struct source_options *options, hFILE *stream, enum htsExactFormat detected);
/* Takes over `stream`. */
CHECKED int open_fastq(struct source *source, hFILE *stream, struct error *error);

/* A local BAM's shard is a stretch of the file. Any other's is read as regions: those of `spans`,
 * which has room for every contig. */
bool shard_is_stretch(const struct source *source);
CHECKED int open_shard(struct source *source, struct error *error);
CHECKED int read_shard(struct source *source, struct chunk *chunk, struct error *error);
uint32_t list_shard_contigs(const struct source *source, struct span *spans);

/* Takes over `first`, the first input. */
CHECKED int open_several(struct source *source, struct source *first, struct error *error);
CHECKED int read_several(struct source *source, struct chunk *chunk, struct error *error);
CHECKED int weigh_several(struct source *source, uint64_t enough, uint64_t *size,
                          struct error *error);
uint64_t bytes_read_of_several(const struct several *several);
void close_several(struct several *several);

CHECKED int read_blocks(struct source *source, struct chunk *chunk, struct error *error);
CHECKED int read_lines(struct source *source, struct chunk *chunk, struct error *error);
/* For an iterator over SAM, which is given the source in place of a record. */
hts_readrec_func read_indexed_line;
uint64_t count_lines(const char *text, size_t size);

#endif
