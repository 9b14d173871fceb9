/* Choosing the slices of a CRAM that hold regions. */
#include <htslib/hfile.h>

#include "io/htslib.h"
#include "io/source_cram.h"

/* Decoders side by side load whole contigs. Loading so many bases costs what a slice does. */
enum { BASES_WORTH_A_SLICE = 6 << 20 };

cram_container *read_container_at(const struct source *source, int64_t offset)
{
    cram_fd *input = source->file->fp.cram;
    if (cram_seek(input, offset, SEEK_SET) == 0)
        return cram_read_container(input);
    hclearerr(cram_fd_get_fp(input)); /* or htslib would not free the file */
    return NULL;
}

/* An index that was cut short, or was made of a shorter file, would hide the last reads. */
int check_crai_is_whole(const struct source *source, const struct crai *index, struct error *error)
{
    hFILE *stream = cram_fd_get_fp(source->file->fp.cram);
    int64_t offset = index->count ? index->entries[index->count - 1].container : htell(stream);
    for (bool listed = index->count > 0;; listed = false) {
        int32_t n_slices = 0;
        cram_container *container = read_container_at(source, offset);
        if (!container && !listed && cram_eof(source->file->fp.cram))
            return 0;
        int32_t length = container ? cram_container_get_length(container) : -1;
        if (container)
            cram_container_get_landmarks(container, &n_slices);
        cram_free_container(container);
        if (length < 0 || (n_slices && !listed))
            return fail(error,
                        "%s: the index does not end where the file does, so it is not whole or not "
                        "this file's",
                        source->name);
        offset = htell(stream) + length;
    }
}

int visit_slices(struct source *source, const struct crai *index, struct regions asked,
                 struct error *error)
{
    struct visits *visits = &source->visits;
    const struct crai_entry *last = NULL;
    for (size_t i = 0; i < index->count; i++) {
        const struct crai_entry *entry = &index->entries[i];
        if (!asks_for(&asked, entry->contig, entry->start, entry->end))
            continue;
        if (visits->count == 0 || entry->contig != visits->last_contig)
            visits->n_bases += (uint64_t)sam_hdr_tid2len(source->header, entry->contig);
        visits->last_contig = entry->contig;
        if (hts_resize(struct visit, visits->count + 1, &visits->capacity, &visits->list, 0))
            return fail_memory(error);
        if (!last || entry->container != last->container || entry->slice != last->slice)
            visits->list[visits->count++] = (struct visit){entry->container, entry->slice, asked};
        last = entry;
    }
    return 0;
}

int open_cram_regions(struct source *source, struct error *error)
{
    const struct visits *visits = &source->visits;
    int threads = (int)MIN_OF((size_t)share_of_threads(source), visits->count);
    bool repays = visits->count > visits->n_bases / BASES_WORTH_A_SLICE;
    return open_slices(source, repays && can_decode_side_by_side(source) ? threads : 1, error);
}
