/* A parallel radix sort, least significant digit first, over only the bits that vary. */
#include "cpu/queue.h"

enum { DIGIT_BITS = 11, N_DIGITS = 1 << DIGIT_BITS, SMALLEST_SHARE = 1 << 16, FEW = 48 };

struct share {
    size_t places[N_DIGITS];
    uint64_t varying;
};

struct radix_pass {
    const uint64_t *keys, *values;
    uint64_t *keys_out, *values_out;
    size_t count, n_shares;
    struct share *shares;
    int shift;
    uint64_t mask;
};

static size_t share_start(const struct radix_pass *pass, size_t share)
{
    return pass->count * share / pass->n_shares;
}

static void find_varying_bits(void *context, size_t share)
{
    const struct radix_pass *pass = context;
    uint64_t varying = 0;
    for (size_t i = share_start(pass, share), end = share_start(pass, share + 1); i < end; i++)
        varying |= pass->keys[i] ^ pass->keys[0];
    pass->shares[share].varying = varying;
}

static void count_digits(void *context, size_t share)
{
    const struct radix_pass pass = *(struct radix_pass *)context;
    size_t *counts = memset(pass.shares[share].places, 0, (pass.mask + 1) * sizeof *counts);
    for (size_t i = share_start(&pass, share), end = share_start(&pass, share + 1); i < end; i++)
        counts[pass.keys[i] >> pass.shift & pass.mask]++;
}

static void scatter(void *context, size_t share)
{
    const struct radix_pass pass = *(struct radix_pass *)context;
    size_t *places = pass.shares[share].places;
    for (size_t i = share_start(&pass, share), end = share_start(&pass, share + 1); i < end; i++) {
        size_t place = places[pass.keys[i] >> pass.shift & pass.mask]++;
        pass.keys_out[place] = pass.keys[i];
        if (pass.values)
            pass.values_out[place] = pass.values[i];
    }
}

static void copy_back(void *context, size_t share)
{
    const struct radix_pass *pass = context;
    size_t start = share_start(pass, share), size = 8 * (share_start(pass, share + 1) - start);
    memcpy(pass->keys_out + start, pass->keys + start, size);
    if (pass->values)
        memcpy(pass->values_out + start, pass->values + start, size);
}

static void sort_by_digit(struct team *team, struct radix_pass *pass)
{
    team_for(team, pass->n_shares, count_digits, pass);
    for (size_t digit = 0, place = 0; digit <= pass->mask; digit++) {
        for (size_t share = 0; share < pass->n_shares; share++) {
            size_t count = pass->shares[share].places[digit];
            pass->shares[share].places[digit] = place;
            place += count;
        }
    }
    team_for(team, pass->n_shares, scatter, pass);
    uint64_t *keys = (uint64_t *)pass->keys, *values = (uint64_t *)pass->values;
    pass->keys = pass->keys_out;
    pass->keys_out = keys;
    pass->values = pass->values_out;
    pass->values_out = values;
}

static void insertion_sort(uint64_t *keys, uint64_t *values, size_t count, uint64_t mask)
{
    for (size_t i = 1; i < count; i++) {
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

void cpu_sort(struct queue *queue, uint64_t *keys, uint64_t *values, size_t count, int bits)
{
    if (count <= FEW) {
        if (!queue->out_of_memory)
            insertion_sort(keys, values, count, UINT64_MAX >> (64 - bits));
        return;
    }
    /* Clearing and summing a digit's counters must not cost more than moving the keys. */
    uint64_t widest = ((uint64_t)1 << MIN_OF(bit_width(count) - 1, DIGIT_BITS)) - 1;
    size_t n_shares = MIN_OF(count / SMALLEST_SHARE + 1, (size_t)team_size(queue->team));
    struct share *shares =
        queue_scratch(queue, n_shares * sizeof *shares + count * sizeof *keys * (values ? 2 : 1));
    if (!shares)
        return;
    uint64_t *spare = (uint64_t *)(shares + n_shares), varying = 0;
    struct radix_pass pass = {.keys = keys,
                              .values = values,
                              .keys_out = spare,
                              .values_out = values ? spare + count : NULL,
                              .count = count,
                              .n_shares = n_shares,
                              .shares = shares};
    team_for(queue->team, n_shares, find_varying_bits, &pass);
    for (size_t share = 0; share < n_shares; share++)
        varying |= shares[share].varying & UINT64_MAX >> (64 - bits);
    while (varying) {
        pass.shift = trailing_zeros(varying);
        pass.mask = ((uint64_t)1 << bit_width(varying >> pass.shift & widest)) - 1;
        varying &= ~(pass.mask << pass.shift);
        sort_by_digit(queue->team, &pass);
    }
    if (pass.keys != keys)
        team_for(queue->team, n_shares, copy_back, &pass);
}
