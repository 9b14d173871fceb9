/* What a shard adds to its JSON report: which run it is part of, and its raw counts. */
#ifndef BAMSIFT_REPORT_SHARD_H
#define BAMSIFT_REPORT_SHARD_H

#include "io/source.h"
#include "report/raw_counts.h"

/* Between census_finish and segments_finish. `options` is a digest of those that shards share. */
json_t *describe_shard(const struct findings *findings, struct shard shard, uint64_t file_size,
                       uint32_t options);

struct shard_file {
    json_t *whole;
    const json_t *run, *counts; /* `run` is equal for the shards of one run */
    struct shard shard;
};

/* The caller releases `whole`, whatever this returns. */
CHECKED int read_shard_file(struct shard_file *file, const char *path, struct error *error);

struct sharded_run {
    sam_hdr_t *header;
    uint32_t window;
    bool of_output, with_reference;
};

/* The caller frees the header and the targets, whatever this returns. */
CHECKED int read_sharded_run(const json_t *described, struct sharded_run *run,
                             struct named_regions *targets, struct error *error);

#endif
