/* Regions, read through the index. For a local BAM file htslib only says where to look, so that
 * all threads can inflate. For SAM and a BAM's URL it reads the records too. */
#include <htslib/bgzf.h>

#include "io/htslib.h"
#include "io/index_files.h"
#include "io/region_list.h"
#include "io/source_cram.h"
#include "io/source_reader.h"
#include "record/properties.h"

struct query {
    hts_idx_t *index;
    struct span *spans;
    uint32_t n_spans;
    uint32_t n_merged;    /* the first so many are read as one */
    struct regions asked; /* those being read */
    hts_itr_t *iterator;
    int next_stretch; /* among the iterator's */
    struct reader reader;
    bool reading;
};

/* `spans` has room for as many as both hold. */
static uint32_t intersect(const struct regions *a, const struct regions *b, struct span *spans)
{
    uint32_t count = 0;
    for (const struct span *span = a->spans; span < a->spans + a->count; span++)
        for (uint32_t i = first_span_after(b, span->contig, span->start);
             span_begins_before(b, i, span->contig, span->end); i++)
            spans[count++] = (struct span){span->contig, MAX_OF(span->start, b->spans[i].start),
                                           MIN_OF(span->end, b->spans[i].end)};
    return count;
}

static bool names_region(const struct source_options *options, const char *region)
{
    for (int i = 0; i < options->n_regions; i++)
        if (strcmp(options->regions[i], region) == 0)
            return true;
    return false;
}

static int list_merged_spans(struct source *source, struct error *error)
{
    const struct source_options *options = source->options;
    struct query *query = source->query;
    struct regions named = {0}, table = {0};
    bool everywhere = options->n_regions == 0 || names_region(options, ".");
    int status =
        regions_from_words(&named, source->header, options->regions, options->n_regions, error);
    if (status == 0 && options->region_table)
        status = regions_from_table(&table, source->header, options->region_table, 0, error);
    if (status == 0 &&
        !(query->spans = calloc((size_t)named.count + table.count + 1, sizeof(struct span))))
        status = fail_memory(error);
    if (status == 0) {
        const struct regions *first = table.count ? &table : &named;
        if (table.count || !everywhere)
            query->n_spans = query->n_merged =
                intersect(first, everywhere ? first : &named, query->spans);
        if (!table.count && (everywhere || names_region(options, "*")))
            query->spans[query->n_spans++].contig = everywhere ? HTS_IDX_START : HTS_IDX_NOCOOR;
    }
    free((void *)named.spans);
    free((void *)table.spans);
    return status;
}

static int list_shard_spans(struct source *source, struct error *error)
{
    const struct shard shard = source->options->shard;
    struct query *query = source->query;
    if (!(query->spans = calloc((size_t)sam_hdr_nref(source->header) + 1, sizeof(struct span))))
        return fail_memory(error);
    query->n_spans = query->n_merged = list_shard_contigs(source, query->spans);
    if (shard.number == shard.count)
        query->spans[query->n_spans++].contig = HTS_IDX_NOCOOR;
    return 0;
}

static int list_spans(struct source *source, struct error *error)
{
    const struct source_options *options = source->options;
    struct query *query = source->query;
    if (options->shard.count)
        return list_shard_spans(source, error);
    if (options->merge_regions)
        return list_merged_spans(source, error);
    if (!(query->spans = calloc((size_t)options->n_regions, sizeof(struct span))))
        return fail_memory(error);
    for (int i = 0; i < options->n_regions; i++)
        if (parse_region(source->header, options->regions[i], &query->spans[query->n_spans++],
                         error))
            return -1;
    return 0;
}

static hts_pair_pos_t interval_of(const struct span *span)
{
    return (hts_pair_pos_t){span->start, span->end == SPAN_OPEN_END ? HTS_POS_MAX : span->end};
}

static hts_itr_t *iterate_over(const struct source *source, const struct regions *asked)
{
    const struct span *span = asked->spans, *end = span + asked->count;
    if (asked->count == 1)
        return sam_itr_queryi(source->query->index, span->contig, interval_of(span).beg,
                              interval_of(span).end);
    hts_reglist_t *lists = calloc((size_t)sam_hdr_nref(source->header), sizeof *lists);
    int n_lists = 0;
    while (lists && span < end) {
        hts_reglist_t *list = &lists[n_lists++];
        while (span + list->count < end && span[list->count].contig == span->contig)
            list->count++;
        if (!(list->intervals = calloc(list->count + 1, sizeof *list->intervals))) {
            hts_reglist_free(lists, n_lists);
            return NULL; /* NOLINT(clang-analyzer-unix.Malloc): htslib has freed them */
        }
        list->tid = span->contig;
        list->min_beg = span->start;
        for (uint32_t i = 0; i < list->count; i++) {
            list->intervals[i] = interval_of(span++);
            list->max_end = list->intervals[i].end;
        }
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the iterator owns them */
    return lists ? sam_itr_regions(source->query->index, source->header, lists, (unsigned)n_lists)
                 : NULL;
}

/* A shard also takes the reads that have a contig and no position, which no query can ask for. */
static void begin_before_contigs(hts_itr_t *iterator)
{
    iterator->beg = -1;
    for (int i = 0; i < iterator->n_reg; i++)
        iterator->reg_list[i].intervals[0].beg = -1;
}

/* False once all have been read. */
static bool ask_next(struct query *query)
{
    uint32_t first = (uint32_t)(query->asked.spans - query->spans) + query->asked.count;
    if (first < query->n_spans)
        query->asked =
            (struct regions){query->spans + first, first < query->n_merged ? query->n_merged : 1};
    return first < query->n_spans;
}

/* Leaves no iterator once all have been read. */
static int begin_next_regions(struct source *source, struct error *error)
{
    struct query *query = source->query;
    hts_itr_destroy(query->iterator);
    query->iterator = NULL;
    query->next_stretch = 0;
    if (ask_next(query) && !(query->iterator = iterate_over(source, &query->asked)))
        return fail(error, "%s: cannot search the index: %s", source->name, htslib_cause());
    if (query->iterator && source->options->shard.count)
        begin_before_contigs(query->iterator);
    return 0;
}

/* The next stretch of the file to read, as virtual offsets. Those that lie close together are
 * joined, so that no block is read twice. */
static bool take_stretch(struct query *query, uint64_t *from, uint64_t *until)
{
    const hts_itr_t *iterator = query->iterator;
    if (iterator->finished || query->next_stretch >= (iterator->read_rest ? 1 : iterator->n_off))
        return false;
    *from = iterator->read_rest ? iterator->curr_off : iterator->off[query->next_stretch].u;
    *until = iterator->read_rest ? UINT64_MAX : iterator->off[query->next_stretch].v;
    while (++query->next_stretch < iterator->n_off &&
           iterator->off[query->next_stretch].u >> 16 <= *until >> 16)
        *until = MAX_OF(*until, iterator->off[query->next_stretch].v);
    return true;
}

bool asks_for(const struct regions *asked, int32_t contig, int64_t start, int64_t end)
{
    if (asked->spans->contig < 0)
        return asked->spans->contig == HTS_IDX_START || contig < 0;
    return contig >= 0 && find_span(asked, contig, start, end);
}

/* Returns whether the record is wanted, and stops the reading once it has gone past the regions. */
static bool sift_record(struct query *query, const uint8_t *record)
{
    const struct span *last = &query->asked.spans[query->asked.count - 1];
    struct record r = record_view(record);
    if (last->contig >= 0 && ((uint32_t)r.contig > (uint32_t)last->contig ||
                              (r.contig == last->contig && r.position >= (int64_t)last->end))) {
        query->iterator->finished = true;
        query->reading = false;
    }
    return asks_for(&query->asked, r.contig, r.position, record_end_position(&r));
}

static int pick_from_blocks(struct source *source, const uint8_t **record, struct error *error)
{
    struct query *query = source->query;
    while (query->iterator) {
        uint64_t from, until;
        if (query->reading) {
            if (reader_next(&query->reader, record, error))
                return -1;
            query->reading = *record != NULL;
            if (*record && sift_record(query, *record))
                return 0;
        } else if ((query->reading = take_stretch(query, &from, &until))) {
            if (reader_seek(&query->reader, MAX_OF(from, source->body_start), until, error))
                return -1;
        } else if (begin_next_regions(source, error)) {
            return -1;
        }
    }
    *record = NULL;
    return 0;
}

int read_region_record(struct source *source)
{
    struct query *query = source->query;
    struct error cause;
    while (query->iterator) {
        void *into = source->record;
        if (source->format == sam) {
            query->iterator->readrec = read_indexed_line;
            into = source;
        }
        int status = sam_itr_next(source->file, query->iterator, into);
        if (status != -1)
            return status;
        /* Before 1.22, htslib takes a seek that fails for the region's end. */
        if (source->file->fp.bgzf->errcode || begin_next_regions(source, &cause))
            return -2;
    }
    return -1;
}

static uint64_t weigh_iterator(hts_itr_t *iterator, uint64_t file_size)
{
    struct query query = {.iterator = iterator};
    uint64_t size = 0;
    for (uint64_t from, until; iterator && take_stretch(&query, &from, &until);)
        size += MIN_OF(until >> 16, file_size) - MIN_OF(from >> 16, file_size);
    return size;
}

uint64_t weigh_regions(const struct source *source)
{
    const struct query *query = source->query;
    uint64_t file_size = (uint64_t)source->file_size,
             size = weigh_iterator(query->iterator, file_size);
    for (uint32_t i = query->asked.count; i < query->n_spans && size < file_size; i++) {
        hts_itr_t *iterator = iterate_over(source, &(struct regions){query->spans + i, 1});
        size += weigh_iterator(iterator, file_size);
        hts_itr_destroy(iterator);
    }
    return MIN_OF(size, file_size);
}

static int fail_index(const struct source *source, const char *cause, struct error *error)
{
    return fail(error, "%s: %s %s index, and none could be read%s%s", source->name,
                source->options->shard.count ? "--shard needs" : "regions need",
                source->format == cram ? "a CRAI" : "an", *cause ? ": " : "", cause);
}

static int visit_all_regions(struct source *source, struct error *error)
{
    struct crai index = {0};
    struct error cause;
    int status = source_load_crai(source, &index, &cause)
                     ? fail_index(source, cause.message, error)
                     : check_crai_is_whole(source, &index, error) || list_spans(source, error);
    source->query->asked.spans = source->query->spans;
    while (status == 0 && ask_next(source->query))
        status = visit_slices(source, &index, source->query->asked, error);
    free(index.entries);
    source->file_size = -1;
    return status ? -1 : open_cram_regions(source, error);
}

int open_regions(struct source *source, struct error *error)
{
    struct query *query = source->query = calloc(1, sizeof *query);
    if (!query)
        return fail_memory(error);
    if (source->format == cram)
        return visit_all_regions(source, error);
    if (!(query->index = source_load_index(source)))
        return fail_index(source, "", error);
    if (list_spans(source, error))
        return -1;
    query->asked.spans = query->spans;
    if (begin_next_regions(source, error))
        return -1;
    if (source->descriptor >= 0 && source->kind == CHUNK_BLOCKS) {
        source->pick = pick_from_blocks;
        source->body_start = (uint64_t)bgzf_tell(source->file->fp.bgzf);
        return reader_open(&query->reader, source, 1, &source->copies, error);
    }
    source->kind = CHUNK_BAM;
    source->file_size = -1;
    source->ahead.l = 0;
    return (source->record = bam_init1()) ? 0 : fail_memory(error);
}

void close_regions(struct query *query)
{
    if (!query)
        return;
    reader_close(&query->reader);
    hts_itr_destroy(query->iterator);
    hts_idx_destroy(query->index);
    free(query->spans);
    free(query);
}
