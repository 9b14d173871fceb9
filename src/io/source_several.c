/* Several inputs as one. Sorted ones are merged; others follow one another. */
#include <inttypes.h>

#include "io/header_merge.h"
#include "io/htslib.h"
#include "io/source_reader.h"
#include "stage/sort_keys.h"

struct input {
    struct source_options options;
    struct source *source;
    struct renamings renamings;
    struct reader reader;
    const uint8_t *record; /* the next to be merged */
    uint64_t key;
};

struct several {
    struct input *inputs;
    int count;
    int current;         /* of those that follow one another */
    struct input **heap; /* of those being merged that have a record left, the earliest first */
    int heap_size;
    bool merging, begun;
    kstring_t renamed;
};

static bool renames(const struct input *input)
{
    return input->renamings.read_groups.count || input->renamings.programs.count;
}

static int hand_over(struct several *several, const struct input *input, const uint8_t **record,
                     struct error *error)
{
    *record =
        input->record ? rename_record(input->record, &input->renamings, &several->renamed) : NULL;
    return input->record && !*record ? fail_memory(error) : 0;
}

static int pick_renamed(struct source *source, const uint8_t **record, struct error *error)
{
    struct input *input = &source->several->inputs[source->several->current];
    return reader_next(&input->reader, &input->record, error)
               ? -1
               : hand_over(source->several, input, record, error);
}

static int advance(struct input *input, struct error *error)
{
    if (reader_next(&input->reader, &input->record, error))
        return -1;
    if (!input->record)
        return 0;
    struct record r = record_view(input->record);
    uint64_t before = input->key;
    input->key = coordinate_key(r.start, sam_hdr_nref(input->source->header));
    /* A sorted file may have the strands in any order, and unplaced records at any position. */
    if (input->key / 2 < before / 2 && r.contig >= 0)
        return fail(
            error,
            "%s: record %" PRIu64
            ": it is out of order, though the header says SO:coordinate; sort this input first",
            input->source->name, input->reader.n_read);
    return 0;
}

static bool comes_before(const struct input *a, const struct input *b)
{
    return a->key != b->key ? a->key < b->key : a < b;
}

static void sift_down(struct several *several, int at)
{
    struct input **heap = several->heap, *sinking = heap[at];
    for (int child; (child = 2 * at + 1) < several->heap_size; at = child) {
        child += child + 1 < several->heap_size && comes_before(heap[child + 1], heap[child]);
        if (comes_before(sinking, heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static int begin_merge(struct several *several, struct error *error)
{
    several->begun = true;
    for (struct input *input = several->inputs; input < several->inputs + several->count; input++) {
        if (reader_open(&input->reader, input->source, several->count, error) ||
            advance(input, error))
            return -1;
        if (input->record)
            several->heap[several->heap_size++] = input;
    }
    for (int at = several->heap_size / 2; at-- > 0;)
        sift_down(several, at);
    return 0;
}

static int pick_earliest(struct source *source, const uint8_t **record, struct error *error)
{
    struct several *several = source->several;
    struct input **heap = several->heap;
    *record = NULL;
    if (several->begun ? advance(heap[0], error) : begin_merge(several, error))
        return -1;
    if (several->heap_size && !heap[0]->record)
        heap[0] = heap[--several->heap_size];
    if (several->heap_size == 0)
        return 0;
    sift_down(several, 0);
    return hand_over(several, heap[0], record, error);
}

int read_several(struct source *source, struct chunk *chunk, struct error *error)
{
    struct several *several = source->several;
    struct input *input = &several->inputs[several->current];
    if (several->merging)
        return read_picked(source, chunk, error);
    if (renames(input) && !input->reader.source &&
        reader_open(&input->reader, input->source, 1, error))
        return -1;
    if (renames(input) ? read_picked(source, chunk, error) : read_body(input->source, chunk, error))
        return -1;
    chunk->source = input->source;
    chunk->ends_file = chunk->last;
    if (chunk->last) {
        reader_close(&input->reader);
        chunk->last = ++several->current == several->count;
    }
    return 0;
}

int weigh_several(struct source *source, uint64_t enough, uint64_t *size, struct error *error)
{
    struct several *several = source->several;
    *size = 0;
    for (int i = 0; i < several->count && *size != UINT64_MAX; i++) {
        uint64_t more;
        if (source_weigh(several->inputs[i].source, enough - MIN_OF(enough, *size), &more, error))
            return -1;
        *size = more == UINT64_MAX ? more : *size + more;
    }
    return 0;
}

uint64_t bytes_read_of_several(const struct several *several)
{
    uint64_t bytes = 0;
    for (int i = 0; i < several->count; i++)
        bytes += source_bytes_read(several->inputs[i].source);
    return bytes;
}

bool source_is_merged(const struct source *source)
{
    return source->several && source->several->merging;
}

static bool says_sorted(sam_hdr_t *header)
{
    kstring_t order = KS_INITIALIZE;
    bool sorted =
        sam_hdr_find_tag_hd(header, "SO", &order) == 0 && strcmp(order.s, "coordinate") == 0;
    ks_free(&order);
    return sorted;
}

static int add_input(struct source *source, const char *path, struct error *error)
{
    struct several *several = source->several;
    struct input *input = &several->inputs[several->count++], *first = several->inputs;
    input->options = *source->options;
    input->options.path = path;
    if (open_one(&input->options, source->team, &input->source, error))
        return -1;
    sam_hdr_t *header = input->source->header;
    if (compare_contigs(first->source->header, first->source->name, header, input->source->name,
                        error))
        return -1;
    if (input == first ? !(source->header = sam_hdr_dup(header))
                       : merge_header(source->header, header, several->count, &input->renamings))
        return fail(error, "%s: cannot merge the header: %s", input->source->name, htslib_cause());
    several->merging &= says_sorted(header);
    return 0;
}

int open_several(struct source *source, struct error *error)
{
    const struct source_options *options = source->options;
    size_t count = (size_t)options->n_more_paths + 1;
    struct several *several = source->several = calloc(1, sizeof *several);
    if (!several || !(several->inputs = calloc(count, sizeof(struct input))) ||
        !(several->heap = calloc(count, sizeof(struct input *))))
        return fail_memory(error);
    several->merging = true;
    for (size_t i = 0; i < count; i++)
        if (add_input(source, i ? options->more_paths[i - 1] : options->path, error))
            return -1;
    const struct input *last = &several->inputs[count - 1];
    source->name = several->merging ? "the merged inputs" : "the inputs";
    source->format = several->inputs->source->format;
    source->kind = several->merging || renames(last) ? CHUNK_BAM : last->source->kind;
    source->pick = several->merging ? pick_earliest : pick_renamed;
    sam_hdr_t *header = source->header;
    if (!several->merging && sam_hdr_count_lines(header, "HD") > 0 &&
        (sam_hdr_update_hd(header, "SO", "unsorted") || sam_hdr_remove_tag_hd(header, "GO") < 0 ||
         sam_hdr_remove_tag_hd(header, "SS") < 0))
        return fail(error, "cannot update the header: %s", htslib_cause());
    return sam_hdr_str(header) || sam_hdr_length(header) == 0 ? 0 : fail_memory(error);
}

void close_several(struct several *several)
{
    if (!several)
        return;
    for (int i = 0; i < several->count; i++) {
        reader_close(&several->inputs[i].reader);
        renamings_free(&several->inputs[i].renamings);
        source_close(several->inputs[i].source);
    }
    free(several->inputs);
    free(several->heap);
    ks_free(&several->renamed);
    free(several);
}
