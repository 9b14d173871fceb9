/* The file that records are written to. */
#ifndef BAMSIFT_IO_SINK_H
#define BAMSIFT_IO_SINK_H

#include "io/htslib.h"
#include "io/index.h"
#include "io/output.h"
#include "stage/work.h"

struct sink_options {
    const char *path; /* NULL if no records are written */
    htsFormat format;
    int level;              /* -1 for the format's default */
    const char *reference;  /* for CRAM */
    const char *command;    /* for the @PG line, or NULL for none */
    const char *index_path; /* NULL for the usual one */
    enum index_format index_format;
    bool write_index;
    bool format_assumed; /* no option or name gave it */
    bool omits_header;   /* if the format is SAM */
};

static inline bool writes_fastq(const struct sink_options *options)
{
    return options->path && options->format.format == fastq_format;
}

static inline void assume_fastq(struct sink_options *options)
{
    if (options->format_assumed)
        options->format = (htsFormat){.format = fastq_format, .specific = options->format.specific};
}

enum sink_kind {
    SINK_BLOCKS,  /* BAM or FASTQ, which the engine compresses */
    SINK_BYTES,   /* plain FASTQ, which the engine makes */
    SINK_TEXT,    /* SAM, made by sink_format */
    SINK_RECORDS, /* whatever else htslib writes, through sink_write */
};

struct sink {
    enum sink_kind kind;
    struct output *output, *index_output;
    htsFile *file;  /* of SINK_RECORDS */
    int descriptor; /* htslib's copy of the output's */
    sam_hdr_t *header;
    uint64_t header_size;     /* in the file, of SINK_BLOCKS */
    int level;                /* of SINK_BLOCKS, 0 to 9 */
    kstring_t open_block;     /* of SINK_BLOCKS: what the next batch continues */
    struct index *index;      /* of SINK_BLOCKS, if one is written */
    struct draft index_draft; /* of SINK_RECORDS, likewise */
};

static inline bool sink_deflates(const struct sink *sink)
{
    return sink->output && sink->kind == SINK_BLOCKS && sink->level > 0;
}

/* `order` goes into the header, if there is one. Call sink_free whatever this returns. */
CHECKED int sink_open(struct sink *sink, const struct sink_options *options,
                      const sam_hdr_t *header, struct ordering order, struct outputs *outputs,
                      int threads, struct error *error);

/* The batches are in host memory. */
CHECKED int sink_format(const struct sink *sink, struct team *team, const struct batch *batch,
                        struct parts *text, struct error *error);
CHECKED int sink_write(struct sink *sink, const struct batch *batch, struct error *error);

CHECKED int sink_finish(struct sink *sink, struct error *error);
/* An unfinished file is left without its end-of-file block. */
void sink_free(struct sink *sink);

#endif
