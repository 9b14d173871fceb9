/* Several inputs as one. Sorted ones are merged; others follow one another. */
#include <errno.h>
#include <inttypes.h>

#include "io/header.h"
#include "io/header_merge.h"
#include "io/htslib.h"
#include "io/source_reader.h"
#include "stage/sort_keys.h"

/* A name of 254 characters takes at most 48 words. */
enum { LONGEST_KEY = 56 };

/* Sorted files differ in how they order the records of one place or name. So that part, `tie`, is
 * used for merging, but an input need not follow it. */
struct merge_key {
    uint32_t length;
    uint64_t tie, words[LONGEST_KEY];
};

struct input {
    struct source_options options;
    struct source *source;
    uint32_t renamings; /* where its list begins */
    bool renames;       /* the list is not empty */
    struct reader reader;
    const uint8_t *record;          /* the next to be merged */
    struct merge_key keys[2], *key; /* its own, and that of the one before */
};

struct several {
    struct input *inputs;
    int count;
    int current;         /* of those that follow one another */
    struct input **heap; /* of those being merged that have a record left, the earliest first */
    int heap_size;
    enum sort_order order; /* SORT_NONE unless they are merged */
    bool begun;
    kstring_t renamings; /* the lists of all inputs */
};

static void make_key(struct merge_key *key, const struct input *input, enum sort_order order)
{
    if (order == SORT_COORDINATE) {
        uint64_t whole = coordinate_key(input->record, input->source->header->n_targets);
        /* Unplaced records may have any position. */
        int tie_bits = load_i32(input->record + AT_CONTIG) < 0 ? COORDINATE_POSITION_BITS : 1;
        key->length = 1;
        key->words[0] = whole >> tie_bits << tie_bits;
        key->tie = whole;
        return;
    }
    struct record r = record_view(input->record), bare = r;
    uint8_t name[UINT8_MAX + 1];
    *(uint8_t *)mempcpy(name, r.name, r.name_size) = '\0';
    bare.name = name;
    bare.flag = 0;
    key->length = write_sort_key(key->words, &bare, (struct ordering){order}, 0);
    r.name = name + r.name_size;
    write_sort_key(&key->tie, &r, (struct ordering){order}, 0);
}

/* No key begins with another. */
static int compare_keys(const struct merge_key *a, const struct merge_key *b)
{
    for (uint32_t i = 0; i < MIN_OF(a->length, b->length); i++)
        if (a->words[i] != b->words[i])
            return a->words[i] < b->words[i] ? -1 : 1;
    return 0;
}

static int advance(struct input *input, enum sort_order order, struct error *error)
{
    if (reader_next(&input->reader, &input->record, error))
        return -1;
    if (!input->record)
        return 0;
    input->key = &input->keys[input->reader.n_read % 2];
    make_key(input->key, input, order);
    if (compare_keys(input->key, &input->keys[1 - input->reader.n_read % 2]) < 0)
        return fail(error,
                    "%s: record %" PRIu64 ": it is out of order, though the header says that the "
                    "file is sorted; sort this input first",
                    input->source->name, input->reader.n_read);
    return 0;
}

static bool comes_before(const struct input *a, const struct input *b)
{
    int order = compare_keys(a->key, b->key);
    return order ? order < 0 : a->key->tie != b->key->tie ? a->key->tie < b->key->tie : a < b;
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

static int begin_merge(struct source *source, struct error *error)
{
    struct several *several = source->several;
    several->begun = true;
    for (struct input *input = several->inputs; input < several->inputs + several->count; input++) {
        if (reader_open(&input->reader, input->source, several->count, &source->copies, error) ||
            advance(input, several->order, error))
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
    if (several->begun ? advance(heap[0], several->order, error) : begin_merge(source, error))
        return -1;
    if (several->heap_size && !heap[0]->record)
        heap[0] = heap[--several->heap_size];
    if (several->heap_size == 0)
        return 0;
    sift_down(several, 0);
    *record = heap[0]->record;
    source->origin = heap[0]->renamings;
    return 0;
}

int read_several(struct source *source, struct chunk *chunk, struct error *error)
{
    struct several *several = source->several;
    const struct input *input = &several->inputs[several->current];
    if (several->order)
        return read_picked(source, chunk, error);
    if (read_body(input->source, chunk, error))
        return -1;
    chunk->ends_file = chunk->last;
    chunk->last = chunk->last && ++several->current == several->count;
    return input->renames ? note_origin(chunk, input->renamings, error) : 0;
}

const kstring_t *source_renamings(const struct source *source)
{
    return source->several ? &source->several->renamings : NULL;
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

bool source_merges_by(const struct source *source, struct ordering order)
{
    return source->several && source->several->order == order.by && !order.tag;
}

/* SO:queryname alone does not say which of the two orders it is. */
static enum sort_order stated_order(sam_hdr_t *header)
{
    kstring_t text = KS_INITIALIZE;
    enum sort_order order = SORT_NONE;
    if (sam_hdr_find_tag_hd(header, "SO", &text) == 0 && strcmp(text.s, "coordinate") == 0)
        order = SORT_COORDINATE;
    else if (text.l && strcmp(text.s, "queryname") == 0 &&
             sam_hdr_find_tag_hd(header, "SS", &text) == 0)
        order = strcmp(text.s, "queryname:natural") == 0           ? SORT_NAME
                : strcmp(text.s, "queryname:lexicographical") == 0 ? SORT_NAME_ASCII
                                                                   : SORT_NONE;
    ks_free(&text);
    return order;
}

static int add_input(struct source *source, struct input *input, const char *path,
                     struct error *error)
{
    struct several *several = source->several;
    const struct input *first = several->inputs;
    several->count++;
    input->options = *source->options;
    input->options.path = path;
    input->options.accepts_fastq = false;
    if (input != first && open_one(&input->options, source->team, &input->source, error))
        return -1;
    sam_hdr_t *header = input->source->header;
    if (header_parse(header, input->source->name, error) ||
        (input != first && header_parse(source->header, first->source->name, error)) ||
        compare_contigs(first->source->header, first->source->name, header, input->source->name,
                        error))
        return -1;
    input->renamings = (uint32_t)several->renamings.l;
    if (input == first
            ? !(source->header = sam_hdr_dup(header)) ||
                  kputsn_(&(struct renamings){0}, sizeof(struct renamings), &several->renamings) < 0
            : merge_header(source->header, header, several->count, &several->renamings))
        return fail(error, "%s: cannot merge the header: %s", input->source->name, htslib_cause());
    input->renames = several->renamings.l - input->renamings > sizeof(struct renamings);
    errno = 0;
    enum sort_order order = stated_order(header);
    if (errno == ENOMEM)
        return fail_memory(error);
    several->order = input == first || order == several->order ? order : SORT_NONE;
    return 0;
}

int open_several(struct source *source, struct source *first, struct error *error)
{
    const struct source_options *options = source->options;
    size_t count = (size_t)options->n_more_paths + 1;
    struct several *several = source->several = calloc(1, sizeof *several);
    if (!several || !(several->inputs = calloc(count, sizeof(struct input))) ||
        !(several->heap = calloc(count, sizeof(struct input *)))) {
        source_close(first);
        return fail_memory(error);
    }
    several->inputs->source = first;
    for (size_t i = 0; i < count; i++)
        if (add_input(source, &several->inputs[i], i ? options->more_paths[i - 1] : options->path,
                      error))
            return -1;
    if (ks_expand(&several->renamings, BUFFER_PADDING) < 0)
        return fail_memory(error);
    const struct input *last = &several->inputs[count - 1];
    source->name = several->order ? "the merged inputs" : "the inputs";
    source->format = several->inputs->source->format;
    source->kind = several->order ? CHUNK_BAM : last->source->kind;
    source->pick = pick_earliest;
    sam_hdr_t *header = source->header;
    if (!several->order && sam_hdr_count_lines(header, "HD") > 0 &&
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
        source_close(several->inputs[i].source);
    }
    free(several->inputs);
    free(several->heap);
    ks_free(&several->renamings);
    free(several);
}
