/* prepare_split and split, against a walk from length word to length word. */
#include "kernels.h"
#include "samples.h"

enum { N_CONTIGS = 5, SMALLEST_RECORD = AT_NAME + 2, LONGEST_RECORD = 150000 };

enum style { SHORT_RECORDS, LONG_RECORDS, DECOYS, IMPLAUSIBLE, ROUND_SIZES, N_STYLES };

static void write_record(struct trial *trial, uint8_t *at, uint32_t size)
{
    uint32_t name_size = random_extreme(trial, 2, MIN_OF(size - AT_NAME, UINT8_MAX));
    memset(at, 0, AT_NAME + name_size);
    store_u32(at, size - 4);
    store_u32(at + AT_CONTIG, random_below(trial, N_CONTIGS + 1) - 1);
    store_u32(at + AT_POSITION, random_below(trial, INT32_MAX));
    store_u32(at + AT_LENGTH, (size - AT_NAME - name_size) / 2);
    at[AT_NAME_SIZE] = (uint8_t)name_size;
    memset(at + AT_NAME, 'r', name_size - 1);
}

/* A chain of records inside a record, as an array tag could hold. It may end with its host. */
static void plant_decoys(struct trial *trial, uint8_t *host, uint32_t size)
{
    uint32_t at = AT_NAME + host[AT_NAME_SIZE];
    for (uint32_t length; size - at >= SMALLEST_RECORD; at += length) {
        length = random_extreme(trial, SMALLEST_RECORD, MIN_OF(size - at, 400));
        write_record(trial, host + at, length);
    }
}

static uint32_t append_record(struct trial *trial, uint8_t *at, enum style style)
{
    uint32_t longest = style == LONG_RECORDS || one_in(trial, 200) ? LONGEST_RECORD
                       : style == DECOYS                           ? 9000
                                                                   : 500;
    uint32_t size = style == ROUND_SIZES ? 4096U << random_below(trial, 5)
                                         : random_extreme(trial, SMALLEST_RECORD, longest);
    if (style == IMPLAUSIBLE) {
        size -= SMALLEST_RECORD - AT_NAME;
        store_u32(at, size - 4);
        return size;
    }
    write_record(trial, at, size);
    if (style == DECOYS)
        plant_decoys(trial, at, size);
    return size;
}

static struct walk_end plain_walk(const uint8_t *bytes, uint32_t size, uint32_t from,
                                  uint32_t *offsets)
{
    struct walk_end end = {from, 0};
    while ((uint64_t)end.offset + 4 <= size) {
        uint64_t length = (uint64_t)load_u32(bytes + end.offset) + 4;
        if (length < AT_NAME || length > RECORD_MAX_SIZE || end.offset + length > size)
            break;
        offsets[end.n_records++] = end.offset;
        end.offset += (uint32_t)length;
    }
    return end;
}

struct launch {
    struct stream stream;
    uint32_t from, *offsets;
    struct walk_end *end;
};

static size_t offsets_size(uint32_t size)
{
    return (size / AT_NAME + 1) * sizeof(uint32_t);
}

static struct launch prepare(struct trial *trial, const uint8_t *bytes, uint32_t size,
                             int32_t n_contigs, uint32_t from)
{
    return (struct launch){.stream = {upload(trial, bytes, size), size, n_contigs},
                           .from = from,
                           .offsets = device_buffer(trial, offsets_size(size)),
                           .end = host_buffer(trial, sizeof(struct walk_end))};
}

static void run(struct trial *trial, const void *context)
{
    const struct launch *l = context;
    trial->backend->prepare_split(trial->queue, &l->stream);
    finish(trial);
    *l->end = trial->backend->split(trial->queue, &l->stream, l->from, l->offsets);
}

static void compare(struct trial *trial, const struct launch *l, const uint8_t *bytes, int style)
{
    uint32_t *wanted = host_buffer(trial, offsets_size(l->stream.size));
    struct walk_end end = plain_walk(bytes, l->stream.size, l->from, wanted);
    expect(trial,
           l->end->offset == end.offset && l->end->n_records == end.n_records &&
               memcmp(download(trial, l->offsets), wanted, end.n_records * sizeof *wanted) == 0,
           "%u bytes from %u, style %d: %u records to %u, wanted %u to %u", l->stream.size, l->from,
           style, l->end->n_records, l->end->offset, end.n_records, end.offset);
}

static void check_stream(struct trial *trial, uint32_t size)
{
    static const uint32_t bad_words[] = {
        0, AT_NAME - 5, RECORD_MAX_SIZE - 4, RECORD_MAX_SIZE - 3, UINT32_MAX - 3, UINT32_MAX};
    enum style style = (enum style)random_below(trial, N_STYLES);
    uint8_t *bytes = host_buffer(trial, size + LONGEST_RECORD);
    fill_sample(trial, bytes, size, one_in(trial, 2) ? NOISY : CONSTANT);
    uint32_t bad_from = one_in(trial, 4) ? random_extreme(trial, 0, size) : UINT32_MAX;
    uint32_t from = 0, at = 0;
    for (uint32_t skipped = random_below(trial, 3), length; at < size; at += length) {
        length = append_record(trial, bytes + at, style);
        if (at >= bad_from) {
            store_u32(bytes + at, bad_words[random_below(trial, COUNT_OF(bad_words))]);
            bad_from = UINT32_MAX;
        }
        if (skipped && skipped--)
            from = at + length;
    }
    /* Whole records, a few bytes short of them, or a cut anywhere. */
    if (one_in(trial, 2))
        size = at - random_below(trial, MIN_OF(at, 2) + 1);
    uint32_t lost = style == ROUND_SIZES ? random_below(trial, 4) : random_extreme(trial, 0, 5000);
    from = MIN_OF(from, size);
    lost = MIN_OF(lost, from);
    struct launch launch = prepare(trial, bytes + lost, size - lost, N_CONTIGS, from - lost);
    run(trial, &launch);
    compare(trial, &launch, bytes + lost, style);
    release_buffers(trial);
}

void check_split(struct trial *trial)
{
    for (int i = 0; i < (trial->quick ? 30 : 300); i++)
        check_stream(trial, random_extreme(trial, 0, trial->quick ? 300000 : 1500000));
}

void time_split(struct trial *trial)
{
    struct block_set set;
    if (!read_bam_blocks(trial, FEW_TIMED_BLOCKS, &set))
        return;
    uint32_t from = 8 + load_u32(set.plain + 4), n_contigs = load_u32(set.plain + from);
    from += 4;
    for (uint32_t i = 0; i < n_contigs && from < set.plain_size; i++)
        from += 8 + load_u32(set.plain + from);
    struct launch launch =
        prepare(trial, set.plain, set.plain_size, (int32_t)n_contigs, MIN_OF(from, set.plain_size));
    double seconds = best_seconds(trial, run, &launch);
    compare(trial, &launch, set.plain, -1);
    report(trial, "%u records: %8.2f GB/s", launch.end->n_records,
           launch.end->offset / seconds / 1e9);
}
