/* A parallel radix sort, least significant digit first, over only the bits that vary. Items that it
 * leaves tied are sorted again by their keys' next word. */
#include "cpu/queue.h"

enum { DIGIT_BITS = 11, N_DIGITS = 1 << DIGIT_BITS, SMALLEST_SHARE = 1 << 16, MOST_SHARES = 64 };
enum { FEW = 48, FEW_ITEMS = 12, AHEAD = 12 };

/* Part of the columns, and as much spare room. `values` may be NULL. */
struct range {
    struct queue *queue;
    uint64_t *keys, *values, *spare_keys, *spare_values;
    size_t count;
};

static size_t count_shares(const struct range *range)
{
    size_t most = MIN_OF(team_size(range->queue->team), MOST_SHARES);
    return MIN_OF(range->count / SMALLEST_SHARE + 1, most);
}

struct share {
    size_t places[N_DIGITS];
    uint64_t varying;
};

struct radix_pass {
    struct range range;
    size_t n_shares;
    struct share *shares;
    int shift;
    uint64_t mask;
};

static size_t share_start(const struct radix_pass *pass, size_t share)
{
    return pass->range.count * share / pass->n_shares;
}

static void find_varying_bits(void *context, size_t share)
{
    const struct radix_pass *pass = context;
    const uint64_t *keys = pass->range.keys;
    uint64_t varying = 0;
    for (size_t i = share_start(pass, share), end = share_start(pass, share + 1); i < end; i++)
        varying |= keys[i] ^ keys[0];
    pass->shares[share].varying = varying;
}

static void count_digits(void *context, size_t share)
{
    const struct radix_pass pass = *(struct radix_pass *)context;
    size_t *counts = memset(pass.shares[share].places, 0, (pass.mask + 1) * sizeof *counts);
    for (size_t i = share_start(&pass, share), end = share_start(&pass, share + 1); i < end; i++)
        counts[pass.range.keys[i] >> pass.shift & pass.mask]++;
}

static void scatter(void *context, size_t share)
{
    const struct radix_pass pass = *(struct radix_pass *)context;
    const struct range *range = &pass.range;
    size_t *places = pass.shares[share].places;
    for (size_t i = share_start(&pass, share), end = share_start(&pass, share + 1); i < end; i++) {
        size_t place = places[range->keys[i] >> pass.shift & pass.mask]++;
        range->spare_keys[place] = range->keys[i];
        if (range->values)
            range->spare_values[place] = range->values[i];
    }
}

static void copy_back(void *context, size_t share)
{
    const struct radix_pass *pass = context;
    const struct range *range = &pass->range;
    size_t start = share_start(pass, share), size = 8 * (share_start(pass, share + 1) - start);
    memcpy(range->spare_keys + start, range->keys + start, size);
    if (range->values)
        memcpy(range->spare_values + start, range->values + start, size);
}

static void sort_by_digit(struct radix_pass *pass)
{
    struct range before = pass->range;
    team_for(before.queue->team, pass->n_shares, count_digits, pass);
    for (size_t digit = 0, place = 0; digit <= pass->mask; digit++) {
        for (size_t share = 0; share < pass->n_shares; share++) {
            size_t count = pass->shares[share].places[digit];
            pass->shares[share].places[digit] = place;
            place += count;
        }
    }
    team_for(before.queue->team, pass->n_shares, scatter, pass);
    pass->range = (struct range){before.queue, before.spare_keys, before.spare_values,
                                 before.keys,  before.values,     before.count};
}

static void insertion_sort(const struct range *range, uint64_t mask)
{
    uint64_t *keys = range->keys, *values = range->values;
    for (size_t i = 1; i < range->count; i++) {
        uint64_t key = keys[i], value = values ? values[i] : 0;
        size_t at = i;
        for (; at > 0 && (keys[at - 1] & mask) > (key & mask); at--) {
            keys[at] = keys[at - 1];
            if (values)
                values[at] = values[at - 1];
        }
        keys[at] = key;
        if (values)
            values[at] = value;
    }
}

/* Not inlined, to keep its counters off the stack of the recursion below. */
static __attribute__((noinline)) void sort_range(const struct range *range, uint64_t mask)
{
    if (range->count <= FEW) {
        insertion_sort(range, mask);
        return;
    }
    struct team *team = range->queue->team;
    struct radix_pass pass = {.range = *range, .n_shares = count_shares(range)};
    struct share shares[pass.n_shares];
    pass.shares = shares;
    /* Clearing and summing a digit's counters must not cost more than moving the keys. */
    uint64_t widest = ((uint64_t)1 << MIN_OF(bit_width(range->count) - 1, DIGIT_BITS)) - 1;
    uint64_t varying = 0;
    team_for(team, pass.n_shares, find_varying_bits, &pass);
    for (size_t share = 0; share < pass.n_shares; share++)
        varying |= shares[share].varying & mask;
    while (varying) {
        pass.shift = trailing_zeros(varying);
        pass.mask = ((uint64_t)1 << bit_width(varying >> pass.shift & widest)) - 1;
        varying &= ~(pass.mask << pass.shift);
        sort_by_digit(&pass);
    }
    if (pass.range.keys != range->keys)
        team_for(team, pass.n_shares, copy_back, &pass);
}

/* False once the queue has failed. */
static bool take_spare(struct range *range)
{
    size_t columns = range->values ? 2 : 1;
    range->spare_keys =
        queue_scratch(range->queue, (columns * range->count + 1) * sizeof(uint64_t));
    if (range->spare_keys && range->values)
        range->spare_values = range->spare_keys + range->count;
    return range->spare_keys != NULL;
}

void cpu_sort(struct queue *queue, uint64_t *keys, uint64_t *values, size_t count, int bits)
{
    struct range range = {queue, keys, values, NULL, NULL, count};
    if (take_spare(&range))
        sort_range(&range, UINT64_MAX >> (64 - bits));
}

/* Items whose keys agree in `depth` words, in shares that part no ties once they are sorted. */
struct tied_items {
    struct range range;
    uint32_t depth;
    size_t n_shares, *starts;
    uint32_t *agreed; /* for each share, the words in which it agrees with the first item */
};

static void sort_items(const struct range *range, uint32_t depth);

/* A visit to an item misses the cache, so it also finds how many words could be passed over. */
static void fetch_words(void *context, size_t share)
{
    const struct tied_items *items = context;
    uint64_t *keys = items->range.keys, *handles = items->range.values;
    const uint64_t *first = item_words(handles[0]) + 1;
    uint32_t depth = items->depth, agreed = item_key_length(first - 1);
    for (size_t i = items->starts[share], end = items->starts[share + 1]; i < end; i++) {
        const uint64_t *key = item_words(handles[i]) + 1;
        prefetch(item_words(handles[MIN_OF(i + AHEAD, end - 1)]) + 1 + depth);
        keys[i] = key[depth];
        for (uint32_t word = depth; word < agreed; word++)
            agreed = key[word] == first[word] ? agreed : word;
    }
    items->agreed[share] = agreed;
}

/* Moves on to the first word in which the keys differ, and fetches it. False if there is none. */
static bool fetch_differing_words(struct tied_items *items)
{
    struct team *team = items->range.queue->team;
    uint32_t depth = items->depth;
    team_for(team, items->n_shares, fetch_words, items);
    items->depth = items->agreed[0];
    for (size_t share = 1; share < items->n_shares; share++)
        items->depth = MIN_OF(items->depth, items->agreed[share]);
    if (items->depth == item_key_length(item_words(items->range.values[0])))
        return false;
    if (items->depth > depth)
        team_for(team, items->n_shares, fetch_words, items);
    return true;
}

static void insert_items(uint64_t *handles, size_t count, uint32_t depth)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t handle = handles[i];
        size_t at = i;
        for (; at && item_precedes(item_words(handle), item_words(handles[at - 1]), depth); at--)
            handles[at] = handles[at - 1];
        handles[at] = handle;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each word of a key */
static void break_ties(void *context, size_t share)
{
    const struct tied_items *items = context;
    const struct range *all = &items->range;
    uint64_t *keys = all->keys, *handles = all->values;
    uint32_t depth = items->depth + 1;
    size_t limit = items->starts[share + 1];
    for (size_t first = items->starts[share], end; first < limit; first = end) {
        uint64_t key = keys[first];
        for (end = first; end < limit && keys[end] == key; end++) {
            size_t later = end + AHEAD;
            if (later + 1 < limit &&
                (keys[later] == keys[later - 1] || keys[later] == keys[later + 1]))
                prefetch(item_words(handles[later]) + depth);
        }
        if (end - first <= FEW_ITEMS) {
            insert_items(handles + first, end - first, depth);
        } else if (depth < item_key_length(item_words(handles[first]))) {
            sort_items(&(struct range){all->queue, keys + first, handles + first,
                                       all->spare_keys + first, all->spare_values + first,
                                       end - first},
                       depth);
            for (size_t i = first; i < end; i++)
                keys[i] = key;
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void sort_items(const struct range *range, uint32_t depth)
{
    /* Ties cost unevenly, so there are more shares than threads. */
    size_t n_shares = count_shares(range) > 1 ? 8 * count_shares(range) : 1, starts[n_shares + 1];
    uint32_t agreed[n_shares];
    struct tied_items items = {*range, depth, n_shares, starts, agreed};
    const uint64_t *keys = range->keys;
    for (size_t share = 0; share <= n_shares; share++)
        starts[share] = range->count * share / n_shares;
    if (depth > 0 && !fetch_differing_words(&items))
        return;
    sort_range(range, UINT64_MAX);
    for (size_t share = 1; share < n_shares; share++) {
        size_t *start = &starts[share];
        for (*start = MAX_OF(*start, start[-1]);
             *start < range->count && keys[*start] == keys[*start - 1];)
            ++*start;
    }
    team_for(range->queue->team, n_shares, break_ties, &items);
}

void cpu_sort_items(struct queue *queue, uint64_t *keys, uint64_t *handles, size_t count)
{
    struct range range = {queue, keys, handles, NULL, NULL, count};
    if (count > 1 && take_spare(&range))
        sort_items(&range, 0);
}
