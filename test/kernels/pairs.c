#include "pairs.h"

enum { MILLE = 1000, READ_LENGTH = 150 };

struct pair_maker begin_pairs(struct trial *trial, uint32_t count, uint32_t longest,
                              pair_sizer *size)
{
    struct pair largest = {.query_length = longest, .target_length = longest};
    return (struct pair_maker){.set = {.pairs = host_buffer(trial, count * sizeof(struct pair)),
                                       .arena = host_buffer(trial, count * size(&largest))},
                               .size = size};
}

struct pair_shape random_shape(struct trial *trial, uint32_t query_length, uint32_t margin)
{
    struct pair_shape shape = {.query_length = query_length};
    uint32_t spare = random_extreme(trial, 0, margin);
    shape.target_length =
        one_in(trial, 8) ? random_extreme(trial, 0, query_length) : query_length + spare;
    shape.start = (int32_t)random_extreme(trial, 0, spare);
    if (one_in(trial, 8))
        shape.start = -(int32_t)random_extreme(trial, 0, query_length);
    shape.substitutions = random_extreme(trial, 0, one_in(trial, 10) ? MILLE : 60);
    shape.gaps = random_extreme(trial, 0, one_in(trial, 10) ? 200 : 15);
    shape.longest_gap = random_extreme(trial, 1, one_in(trial, 4) ? 150 : 4);
    shape.ambiguous = one_in(trial, 3) ? random_extreme(trial, 1, 100) : 0;
    shape.period = one_in(trial, 6) ? random_extreme(trial, 1, 40) : 0;
    return shape;
}

struct pair_shape typical_shape(uint32_t flank, uint32_t substitutions)
{
    return (struct pair_shape){.query_length = READ_LENGTH,
                               .target_length = READ_LENGTH + 2 * flank,
                               .start = (int32_t)flank,
                               .substitutions = substitutions,
                               .gaps = 1,
                               .longest_gap = 3};
}

static bool happens(struct trial *trial, uint32_t rate)
{
    return rate && random_below(trial, MILLE) < rate;
}

static uint8_t random_letter(struct trial *trial, const struct pair_shape *shape)
{
    if (!happens(trial, shape->ambiguous))
        return (uint8_t)(1 << random_below(trial, 4));
    return (uint8_t)(one_in(trial, 2) ? BASE_N : 1 + random_below(trial, BASE_N));
}

static void copy_query(struct trial *trial, const struct pair_shape *shape, const uint8_t *target,
                       uint8_t *query, int32_t *path)
{
    int32_t column = shape->start;
    for (uint32_t i = 0, inserting = 0; i < shape->query_length; i++) {
        if (!inserting && happens(trial, shape->gaps)) {
            uint32_t length = random_extreme(trial, 1, shape->longest_gap);
            if (one_in(trial, 2))
                inserting = length;
            else
                column += (int32_t)length;
        }
        bool copied = !inserting && column >= 0 && column < (int32_t)shape->target_length &&
                      !happens(trial, shape->substitutions);
        uint8_t letter = copied ? target[column] : random_letter(trial, shape);
        query[i] = letter == BASE_N ? LETTER_UNKNOWN : letter;
        if (inserting)
            inserting--;
        else
            column++;
        if (path)
            path[i] = column - 1;
    }
}

struct pair *make_pair(struct trial *trial, struct pair_maker *maker, struct pair_shape shape)
{
    struct pair_set *set = &maker->set;
    struct pair *pair = &set->pairs[set->count];
    *pair = (struct pair){.offset = maker->arena_size,
                          .query_length = shape.query_length,
                          .target_length = shape.target_length,
                          .owner = set->count++,
                          .result = -1};
    uint64_t size = maker->size(pair);
    maker->arena_size += size;
    /* No kernel may count on a clean work area. */
    memset(pair_query(set, pair), (int)random_below(trial, 256), size);
    uint8_t *target = pair_target(set, pair);
    for (uint32_t i = 0; i < shape.target_length; i++)
        target[i] = shape.period && i >= shape.period ? target[i - shape.period]
                                                      : random_letter(trial, &shape);
    copy_query(trial, &shape, target, pair_query(set, pair),
               size > pair_letters_size(pair) && pair_is_banded(pair) ? pair_path(set, pair)
                                                                      : NULL);
    return pair;
}

struct pair_set upload_pairs(struct trial *trial, const struct pair_maker *maker)
{
    const struct pair_set *set = &maker->set;
    return (struct pair_set){upload(trial, set->pairs, set->count * sizeof *set->pairs),
                             upload(trial, set->arena, maker->arena_size), set->count, set->whole};
}
