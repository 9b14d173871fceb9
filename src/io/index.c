#include "io/index.h"

#include <errno.h>

#include "io/htslib.h"
#include "io/index_counts.h"

enum { BAI_LEVELS = 5, BAI_LONGEST_CONTIG = 1 << 29, OVERHANG = 256, NO_BIN = -2 };

/* htslib wants each record's end. While a file is being written, that is known only from the next
 * one's start, so a record is held until then. */
struct index {
    hts_idx_t *bins;
    int format, shift, levels, n_contigs;
    uint64_t address; /* of the next block to be written */
    uint64_t end;     /* the virtual offset that has been reached */
    struct index_entry held;

    /* Of records that follow each other within one smallest bin, htslib needs only the first and
     * the last. Leaving out the rest makes indexing several times faster, but they must be counted.
     */
    struct index_entry last;
    int64_t last_bin; /* or NO_BIN */
    bool last_waits;
    struct record_counts *left_out; /* for no contig, and then for each */
};

static int64_t longest_contig(const sam_hdr_t *header)
{
    int64_t longest = 0;
    for (int i = 0; i < sam_hdr_nref(header); i++)
        longest = MAX_OF(longest, sam_hdr_tid2len(header, i));
    return longest;
}

int index_choose_format(const sam_hdr_t *header, enum index_format *format, struct error *error)
{
    bool fits = longest_contig(header) <= BAI_LONGEST_CONTIG;
    if (*format == INDEX_BAI && !fits)
        return fail(error, "a BAI index cannot hold contigs of over %d bases; ask for CSI",
                    BAI_LONGEST_CONTIG);
    if (*format == INDEX_BAI_IF_IT_FITS)
        *format = fits ? INDEX_BAI : INDEX_CSI;
    return 0;
}

struct index *index_new(const sam_hdr_t *header, enum index_format format, int shift,
                        uint64_t address)
{
    struct index *index = malloc(sizeof *index);
    struct record_counts *left_out = calloc((size_t)sam_hdr_nref(header) + 1, sizeof *left_out);
    if (!index || !left_out) {
        free(index);
        free(left_out);
        return NULL;
    }
    *index = (struct index){.format = HTS_FMT_BAI,
                            .shift = INDEX_SHIFT,
                            .levels = BAI_LEVELS,
                            .n_contigs = sam_hdr_nref(header),
                            .address = address,
                            .last_bin = NO_BIN,
                            .left_out = left_out};
    if (format == INDEX_CSI) {
        int64_t reach = longest_contig(header) + OVERHANG;
        index->format = HTS_FMT_CSI;
        index->shift = shift;
        for (index->levels = 0; reach > (int64_t)1 << (shift + 3 * index->levels);)
            index->levels++;
    }
    return index;
}

static int push_last(struct index *index, struct error *error)
{
    const struct index_entry *entry = &index->last;
    index->last_waits = false;
    if (hts_idx_push(index->bins, entry->contig, entry->position,
                     (int64_t)entry->position + MAX_OF(entry->span, 1), index->end,
                     entry->span > 0))
        return fail(error, "cannot index records that are not in coordinate order or range: %s",
                    htslib_cause());
    return 0;
}

int index_push(struct index *index, const struct index_entry *entry, uint64_t end,
               struct error *error)
{
    int64_t bin = entry->position >> index->shift;
    if (bin != ((int64_t)entry->position + MAX_OF(entry->span, 1) - 1) >> index->shift)
        bin = NO_BIN;
    bool continues = bin != NO_BIN && bin == index->last_bin &&
                     entry->contig == index->last.contig && entry->position >= index->last.position;
    if (index->last_waits && continues) {
        struct record_counts *counts = &index->left_out[entry->contig + 1];
        ++*(index->last.span ? &counts->mapped : &counts->unmapped);
    } else if (index->last_waits && push_last(index, error)) {
        return -1;
    }
    index->last = *entry;
    index->last_bin = bin;
    index->last_waits = true;
    index->end = end;
    return continues ? 0 : push_last(index, error);
}

int index_reach(struct index *index, uint64_t offset, struct error *error)
{
    if (index->bins)
        return index_push(index, &index->held, offset, error);
    index->end = offset;
    index->bins =
        hts_idx_init(index->n_contigs, index->format, offset, index->shift, index->levels);
    return index->bins ? 0 : fail_memory(error);
}

int index_add(struct index *index, const struct indexed_batch *batch, struct error *error)
{
    uint64_t address = index->address;
    for (uint32_t i = 0, block = 0; i < batch->n_records; i++) {
        while (block < batch->n_blocks && batch->offsets[i] >= batch->cuts[block + 1])
            address = index->address + batch->ends[block++];
        if (index_reach(index, address << 16 | (batch->offsets[i] - batch->cuts[block]), error))
            return -1;
        index->held = batch->entries[i];
    }
    index->address += batch->n_blocks ? batch->ends[batch->n_blocks - 1] : 0;
    return 0;
}

int index_save(struct index *index, struct output *output, struct error *error)
{
    struct draft draft;
    uint64_t size;
    if ((index->address && index_reach(index, index->address << 16, error)) ||
        (index->last_waits && push_last(index, error)) || draft_open(&draft, error))
        return -1;
    errno = 0;
    int status = hts_idx_finish(index->bins, index->end) ||
                         hts_idx_save_as(index->bins, draft.path, draft.path, index->format) ||
                         add_index_counts(draft.path, index->left_out)
                     ? fail(error, "%s: %s", output->name, htslib_cause())
                     : draft_copy(&draft, 0, output, &size, error);
    draft_close(&draft);
    return status;
}

int index_open_output(struct outputs *outputs, const char *path, const char *indexed,
                      enum htsExactFormat indexed_format, enum index_format format,
                      struct output **output, struct error *error)
{
    const char *ending = indexed_format == cram ? "crai" : format == INDEX_BAI ? "bai" : "csi";
    char *usual;
    if (asprintf(&usual, "%s.%s", indexed, ending) < 0)
        return fail_memory(error);
    int status = output_open(outputs, path ? path : usual, output, error);
    free(usual);
    return status;
}

int index_with_htslib(const char *path, int shift, int threads, struct output *output,
                      struct error *error)
{
    struct draft draft;
    uint64_t size;
    if (strcmp(path, "-") == 0)
        return fail(error, "standard input: CRAM and SAM can be indexed only from a named file");
    if (draft_open(&draft, error))
        return -1;
    errno = 0;
    int status = sam_index_build3(path, draft.path, shift, threads - 1)
                     ? fail(error, "%s: cannot index it: %s", path, htslib_cause())
                     : draft_copy(&draft, 0, output, &size, error);
    draft_close(&draft);
    return status;
}

void index_free(struct index *index)
{
    if (!index)
        return;
    hts_idx_destroy(index->bins);
    free(index->left_out);
    free(index);
}
