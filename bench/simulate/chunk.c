#include "chunk.h"

#include "allocate.h"

#include <htslib/sam.h>

/* Sorted output ends with the unmapped fragments. They are rare, so a chunk looks at more ranks. */
enum { UNMAPPED_CHUNK_FACTOR = 64 };

/* Stands for a record while a region is put in order. */
struct entry {
    int64_t place; /* genome offset, then strand */
    int64_t rank;
    int64_t slot;
    int read_index;
    enum part part;
};

struct range {
    int64_t start, end;
};

static int64_t count_pieces(int64_t total, int64_t piece_size)
{
    return (total + piece_size - 1) / piece_size;
}

static struct range clamp_range(int64_t start, int64_t end, int64_t limit)
{
    return (struct range){start > 0 ? start : 0, end < limit ? end : limit};
}

int64_t count_chunks(const struct options *options)
{
    int64_t n_chunks = count_pieces(options->n_fragments, options->profile->fragments_per_chunk);
    return n_chunks + (options->sorted ? count_pieces(n_chunks, UNMAPPED_CHUNK_FACTOR) : 0);
}

static void append_ranks(struct bam_encoder *encoder, struct range ranks, bool only_unmapped,
                         kstring_t *out)
{
    for (int64_t rank = ranks.start; rank < ranks.end; rank++) {
        int64_t slot = slot_of_rank(encoder->simulation, rank);
        if (only_unmapped && fragment_kind(encoder->simulation, slot) != UNMAPPED)
            continue;
        struct fragment fragment;
        plan_fragment(encoder->simulation, slot, &fragment);
        for (int i = 0; i < fragment.n_reads; i++) {
            append_record(encoder, &fragment, i, PRIMARY_PART, out);
            if (fragment.reads[i].split.length)
                append_record(encoder, &fragment, i, SPLIT_PART, out);
        }
    }
}

/* Lists the records of one fragment that start in the region. */
static void list_records(const struct simulation *simulation, int64_t slot, struct range region,
                         kstring_t *entries)
{
    struct fragment fragment;
    plan_fragment(simulation, slot, &fragment);
    for (int i = 0; i < fragment.n_reads; i++) {
        const struct read_plan *read = &fragment.reads[i];
        for (enum part part = PRIMARY_PART; part <= SPLIT_PART; part++) {
            const struct segment *segment = part == SPLIT_PART ? &read->split : &read->primary;
            if (segment->contig < 0 || (part == SPLIT_PART && segment->length == 0))
                continue;
            int64_t offset = simulation->genome.starts[segment->contig] + segment->position;
            if (offset < region.start || offset >= region.end)
                continue;
            struct entry entry = {2 * offset + !!(read->flag & BAM_FREVERSE), fragment.rank, slot,
                                  i, part};
            memcpy(reserve(entries, sizeof entry), &entry, sizeof entry);
            entries->l += sizeof entry;
        }
    }
}

/* Ties keep their unsorted order, so the result is what a stable sort of that file gives. */
static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->read_index != b->read_index ? a->read_index - b->read_index
                                          : (int)a->part - (int)b->part;
}

/* Appends, in order, the records that start between the anchors of two slots. */
static void append_region(struct bam_encoder *encoder, struct range slots, kstring_t *out)
{
    const struct simulation *simulation = encoder->simulation;
    struct range region = {slot_anchor(simulation, slots.start),
                           slot_anchor(simulation, slots.end)};
    int64_t reach = slot_reach(simulation);
    struct range near =
        clamp_range(slots.start - reach, slots.end + reach, simulation->options.n_fragments);

    kstring_t list = KS_INITIALIZE;
    for (int64_t slot = near.start; slot < near.end; slot++) {
        list_records(simulation, slot, region, &list);
        int64_t visitor = slot_visiting(simulation, slot);
        enum fragment_kind kind = fragment_kind(simulation, visitor);
        bool already_listed = visitor >= near.start && visitor < near.end;
        if ((kind == SPLIT || kind == DISCORDANT) && !already_listed)
            list_records(simulation, visitor, region, &list);
    }

    struct entry *entries = (void *)list.s;
    size_t n_entries = list.l / sizeof *entries;
    if (n_entries)
        qsort(entries, n_entries, sizeof *entries, compare_entries);
    for (size_t i = 0; i < n_entries; i++) {
        struct fragment fragment;
        plan_fragment(simulation, entries[i].slot, &fragment);
        append_record(encoder, &fragment, entries[i].read_index, entries[i].part, out);
    }
    ks_free(&list);
}

void append_chunk(struct bam_encoder *encoder, int64_t chunk, kstring_t *out)
{
    const struct options *options = &encoder->simulation->options;
    int64_t size = options->profile->fragments_per_chunk;
    int64_t n_main_chunks = count_pieces(options->n_fragments, size);
    bool only_unmapped = chunk >= n_main_chunks;
    if (only_unmapped) {
        chunk -= n_main_chunks;
        size *= UNMAPPED_CHUNK_FACTOR;
    }
    struct range range = clamp_range(chunk * size, (chunk + 1) * size, options->n_fragments);
    if (options->sorted && !only_unmapped)
        append_region(encoder, range, out);
    else
        append_ranks(encoder, range, only_unmapped, out);
}
