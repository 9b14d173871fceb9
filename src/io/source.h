/* The input: its header, then its body in chunks that are decoded side by side. */
#ifndef BAMSIFT_IO_SOURCE_H
#define BAMSIFT_IO_SOURCE_H

#include <htslib/sam.h>

#include "base/parts.h"
#include "fastq/reader.h"
#include "record/block.h"
#include "stage/sort_keys.h"

enum { MOST_SHARDS = 10000 };

/* One of `count` runs of whole contigs, from 1. A count of 0 is the whole input. */
struct shard {
    uint32_t number, count;
};

struct source_options {
    const char *path;
    char **more_paths; /* of inputs with the same contigs, to be read as one with it */
    int n_more_paths;
    struct relay *relay;   /* of the first two, or NULL */
    const char *reference; /* for CRAM */
    /* SAM without @SQ lines takes its contigs from this table, or else from the reference. */
    const char *contig_table;
    bool contigs_from_reference;
    htsFormat format;
    int cram_fields; /* those that are needed, or 0 for all */
    bool ignore_missing_eof, header_only;
    bool accepts_fastq, interleaved, phred64;

    /* With regions, only the records that overlap each are read, through the index. */
    char **regions;
    int n_regions;
    bool merge_regions;       /* so that each record comes once, in the file's order */
    const char *region_table; /* with merge_regions: a BED file, which any regions narrow */
    const char *index_path;   /* NULL for the usual one */
    struct shard shard;
};

enum chunk_kind {
    CHUNK_BLOCKS, /* BGZF blocks of BAM */
    CHUNK_BAM,    /* BAM records, cut anywhere */
    CHUNK_SAM,    /* whole lines */
};

struct chunk {
    /* The caller's part. */
    uint8_t *bytes;
    struct block *blocks;
    uint32_t capacity, most_blocks; /* at least BLOCK_MAX_SIZE and 1 */
    uint32_t goal;                  /* of decoded bytes */

    const struct source *source; /* of several inputs, the one that it is from */
    enum chunk_kind kind;
    uint32_t size, n_blocks, plain_size;
    kstring_t text; /* in place of `bytes` for CHUNK_SAM */
    uint64_t place; /* its offset in the file, or for a stream of SAM its first line's number */
    bool ends_file, last;
    /* Offsets into source_renamings, as uint32_t: none, one for all the records that end in the
     * chunk, or one for each. */
    kstring_t origins;
};

CHECKED int source_open(const struct source_options *options, struct team *team,
                        struct source **source, struct error *error);
void source_close(struct source *source);

sam_hdr_t *source_header(const struct source *source);
const char *source_name(const struct source *source);
enum htsExactFormat source_format(const struct source *source);
/* NULL unless the input is FASTQ, which is then read from this and not in chunks. */
struct fastq_reader *source_fastq(const struct source *source);
/* Whether the body comes as CHUNK_BLOCKS. */
bool source_has_blocks(const struct source *source);
/* The lists of merge_header, end to end. NULL for a single input. */
const kstring_t *source_renamings(const struct source *source);
/* Whether it is several inputs, merged in that order. */
bool source_merges_by(const struct source *source, struct ordering order);

/* The input's size in bytes. A pipe is read ahead by `enough`, and gives UINT64_MAX if it goes on.
 */
CHECKED int source_weigh(struct source *source, uint64_t enough, uint64_t *size,
                         struct error *error);

/* How much of that size has been read; 0 if that is unknown. Not beside source_read. */
uint64_t source_bytes_read(const struct source *source);

/* Has the system start reading a file's next bytes, until `stop` is set. */
void source_prefetch(const struct source *source, uint64_t most, const _Atomic bool *stop);

/* Before any is read: the records' virtual offset, and the next block's address. False unless the
 * file is BGZF. */
bool source_start(const struct source *source, uint64_t *start, uint64_t *next_block);

/* One whole BAM file can be read again. */
bool source_can_rewind(const struct source *source);
void source_rewind(struct source *source);

/* One thread at a time. */
CHECKED int source_read(struct source *source, struct chunk *chunk, struct error *error);

/* Gives the BAM records of a CHUNK_SAM. Any number of threads at a time. */
CHECKED int chunk_parse(struct chunk *chunk, struct parts *records, struct error *error);
/* Fails for the first block whose enum block_fault says so. */
CHECKED int chunk_check_blocks(const struct chunk *chunk, const uint8_t *faults,
                               struct error *error);

#endif
