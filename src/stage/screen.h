/* --screen. In rounds, each read that is not settled proposes its next few places as pairs, for the
 * snake filter and the exact distance. Its hit is the least place that passes: that in the earliest
 * sequence, from the earliest seed. So no result depends on how the rounds fell. */
#ifndef BAMSIFT_STAGE_SCREEN_H
#define BAMSIFT_STAGE_SCREEN_H

#include "align/planes.h"
#include "stage/measure.h"

enum { SEARCH_OVER = 2 << SEED_BITS };

/* A record's bases, and how they are cut. Seed 2i is piece i, and 2i + 1 that of the other strand.
 */
struct query {
    const uint8_t *bases;
    uint32_t length, limit, piece;
};

SHARED struct query query_of(const struct work *work, uint32_t index)
{
    struct record r = batch_record(&work->batch, index);
    uint32_t limit = (uint32_t)MIN_OF(amount_of(work->recipe.rules.max_edits, r.length), r.length);
    struct query query = {r.bases, r.length, limit, r.length / (limit + 1)};
    return query;
}

SHARED uint64_t seed_bases(const struct query *query, uint32_t seed, uint32_t skipped)
{
    return strand_bases(query->bases, query->length, seed % 2, seed / 2 * query->piece + skipped);
}

/* A place is a sequence, a seed and the position where that occurs. */
SHARED uint64_t make_place(uint32_t sequence, uint32_t seed, uint32_t position)
{
    return ((uint64_t)sequence << SEED_BITS | seed) << POSITION_BITS | position;
}

SHARED uint32_t place_sequence(uint64_t place)
{
    return (uint32_t)(place >> (SEED_BITS + POSITION_BITS));
}

/* The stretch of the screen that a place stands for. Neighbouring diagonals share one, so that a
 * read with indels is not compared once for each. */
struct cell {
    uint32_t start, length;
    int64_t diagonal; /* where the seed puts the read's first base */
    bool reverse;
};

SHARED struct cell cell_of(const struct seed_index *index, const struct query *query,
                           uint64_t place, uint32_t flank)
{
    uint32_t seed = (uint32_t)(place >> POSITION_BITS) % (1U << SEED_BITS);
    uint32_t width = MAX_OF(query->limit, 1), offset = seed / 2 * query->piece;
    uint32_t end = entry_position((uint32_t)place) + query->length - offset;
    const uint32_t *bounds = index->starts + place_sequence(place);
    int64_t lowest = end - end % width, margin = (int64_t)query->limit + flank;
    int64_t start = MAX_OF(lowest - query->length - margin, (int64_t)bounds[0]);
    int64_t stop = MIN_OF(lowest + width - 1 + margin, (int64_t)bounds[1]);
    struct cell cell = {(uint32_t)start, (uint32_t)(stop - start), (int64_t)end - query->length,
                        seed % 2 == 1};
    return cell;
}

SHARED struct pair pair_in_cell(const struct query *query, const struct cell *cell, uint32_t owner)
{
    struct pair pair = {0, query->length, cell->length, query->limit, owner, 0};
    return pair;
}

SHARED void begin_search(const struct work *work, uint32_t index)
{
    const struct screening *screening = &work->screening;
    struct query query = query_of(work, index);
    struct search search = {0, 0, SEARCH_OVER, 0};
    int32_t hit = NO_HIT;
    bool unknown = query.length == 0 && !work->recipe.rules.knows_empty_reads;
    if (!is_measured(work, index))
        hit = NOT_SCREENED;
    else if (unknown ||
             (query.piece && !can_be_seeded(&screening->index, query.length, query.limit)))
        hit = TOO_SHORT_TO_SCREEN;
    else if (query.piece == 0)
        hit = 0; /* it could be edited into anything */
    else
        search.seed = 0;
    if (hit == TOO_SHORT_TO_SCREEN && !unknown && work->verdicts[index] == KEPT &&
        !work->recipe.screen.keeps_unscreened)
        raise_fault(work, index, FAULT_UNSEEDED);
    screening->searches[index] = search;
    screening->hits[index] = hit;
}

SHARED bool piece_occurs(const struct seed_index *index, const struct query *query, uint32_t seed,
                         uint32_t position)
{
    if (query->piece > index->size - position)
        return false;
    for (uint32_t at = 0; at < query->piece; at += 16) {
        uint64_t own = seed_bases(query, seed, at);
        if ((bases_not_zero(own ^ sixteen_bases(index->bases, position + at)) |
             bases_that_are_n(own)) &
            first_bases(query->piece - at))
            return false;
    }
    return true;
}

/* Returns whether it was new. */
SHARED bool propose_place(const struct work *work, uint32_t index, const struct query *query,
                          struct search *search, uint64_t place)
{
    struct cell cell = cell_of(&work->screening.index, query, place, 0);
    uint64_t identity = ((uint64_t)cell.start << 32 | cell.length) << 1 | cell.reverse;
    if (identity == search->last_cell || cell.length + query->limit < query->length)
        return false;
    search->last_cell = identity;
    struct pair pair = pair_in_cell(query, &cell, index);
    work->screening.places[add_pair(work, pair, pair_size_for_edits(&work->pairs, &pair))] = place;
    return true;
}

/* Goes on with the search's seed, for as many proposals as are `left`. Returns those still left. */
SHARED uint32_t propose_from_seed(const struct work *work, uint32_t index,
                                  const struct query *query, struct search *search,
                                  struct seed_range range, uint32_t until, uint32_t left)
{
    const struct seed_index *seeds = &work->screening.index;
    while (left && search->skip < range.end - range.first) {
        uint32_t entry = seeds->entries[range.first + search->skip++];
        uint32_t position = entry_position(entry);
        if ((entry & range.mask) == range.bits && position < until &&
            piece_occurs(seeds, query, search->seed, position))
            left -= propose_place(work, index, query, search,
                                  make_place(sequence_at(seeds, position), search->seed, position));
    }
    return left;
}

/* Seeds are looked up a group at a time, so that their cache misses overlap. */
SHARED void propose_places(const struct work *work, uint32_t index)
{
    enum { GROUP = 12 };
    const struct seed_index *seeds = &work->screening.index;
    struct search search = work->screening.searches[index];
    if (search.seed == SEARCH_OVER)
        return;
    const struct query query = query_of(work, index);
    /* Only an earlier sequence than the one that was hit could change the result. */
    uint32_t until = seeds->starts[search.best ? place_sequence(~search.best) : seeds->n_sequences];
    uint32_t left = work->screening.quota, n_seeds = until ? 2 * (query.limit + 1) : 0;
    while (search.seed < n_seeds) {
        struct seed_range ranges[GROUP];
        uint32_t codes[GROUP], count = MIN_OF(n_seeds - search.seed, (uint32_t)GROUP);
        for (uint32_t i = 0; i < count; i++) {
            codes[i] = seed_code(seed_bases(&query, search.seed + i, 0));
            prefetch(&seeds->buckets[bucket_of(seeds, codes[i])]);
        }
        for (uint32_t i = 0; i < count; i++) {
            ranges[i] = find_seed(seeds, codes[i], query.piece);
            prefetch(&seeds->entries[ranges[i].first]);
        }
        for (uint32_t i = 0; i < count; i++, search.seed++, search.skip = 0) {
            left = propose_from_seed(work, index, &query, &search, ranges[i], until, left);
            if (left == 0) {
                work->screening.searches[index] = search;
                count_one(&work->status->n_wanted);
                return;
            }
        }
    }
    work->screening.searches[index].seed = SEARCH_OVER;
}

SHARED uint64_t swap_bit_groups(uint64_t word, uint64_t mask, uint32_t distance)
{
    uint64_t differing = (word ^ word >> distance) & mask;
    return word ^ differing ^ differing << distance;
}

/* The planes of sixteen bases, 16 bits each, with plane 3 lowest. */
SHARED uint64_t transposed(uint64_t word)
{
    word = swap_bit_groups(reverse_complement(word), 0x0a0a0a0a0a0a0a0a, 3);
    word = swap_bit_groups(word, 0x0000f0f00000f0f0, 12);
    word = swap_bit_groups(word, 0x00cc00cc00cc00cc, 6);
    return swap_bit_groups(word, 0x00000000ff00ff00, 24);
}

SHARED struct planes planes_of_bases(uint64_t first, uint64_t second)
{
    struct planes block;
    first = transposed(first);
    second = transposed(second);
    for (uint32_t p = 0; p < N_PLANES; p++)
        block.bits[N_PLANES - 1 - p] =
            (uint32_t)(first >> 16 * p & 0xffff) | (uint32_t)(second >> 16 * p) << 16;
    return block;
}

SHARED uint64_t without_n(uint64_t word)
{
    return word ^ bases_that_are_n(word) * BASE_N;
}

SHARED void fill_screen_pair(const struct work *work, uint32_t index, uint32_t lane, uint32_t lanes)
{
    const struct seed_index *seeds = &work->screening.index;
    const struct pair *pair = &work->pairs.pairs[index];
    const struct query query = query_of(work, pair->owner);
    const struct cell cell = cell_of(seeds, &query, work->screening.places[index], 0);
    struct packed read = packed_query(&work->pairs, pair),
                  target = packed_target(&work->pairs, pair);
    for (uint32_t block = lane, at; (at = block * PLANE_BASES) < query.length; block += lanes)
        store_block(&read, block,
                    planes_of_bases(
                        without_n(strand_bases(query.bases, query.length, cell.reverse, at)),
                        without_n(strand_bases(query.bases, query.length, cell.reverse, at + 16))),
                    query.length - at);
    for (uint32_t block = lane, at; (at = block * PLANE_BASES) < cell.length; block += lanes)
        store_block(&target, block,
                    planes_of_bases(sixteen_bases(seeds->bases, cell.start + at),
                                    sixteen_bases(seeds->bases, cell.start + at + 16)),
                    cell.length - at);
}

SHARED void collect_place(const struct work *work, uint32_t index)
{
    const struct pair *pair = &work->pairs.pairs[index];
    if (pair->result != PAIR_TOO_FAR)
        keep_largest(&work->screening.searches[pair->owner].best, ~work->screening.places[index]);
}

SHARED void judge_screened(const struct work *work, uint32_t index)
{
    uint64_t best = work->screening.searches[index].best;
    int32_t *hit = &work->screening.hits[index];
    *hit = best ? (int32_t)place_sequence(~best) : *hit;
    if (!rule_active(&work->recipe.rules, RULE_SCREEN) || *hit == NOT_SCREENED)
        return;
    add_failures(work, index,
                 *hit == TOO_SHORT_TO_SCREEN
                     ? UNCHECKED
                     : failing((*hit >= 0) != work->recipe.screen.keeps_hits, RULE_SCREEN));
}

SHARED struct cell cell_of_hit(const struct work *work, const struct query *query, uint32_t index)
{
    return cell_of(&work->screening.index, query, ~work->screening.searches[index].best,
                   work->recipe.flank);
}

SHARED void propose_hit_score(const struct work *work, uint32_t index)
{
    if (!work->screening.searches[index].best)
        return;
    const struct query query = query_of(work, index);
    const struct cell cell = cell_of_hit(work, &query, index);
    struct pair pair = pair_in_cell(&query, &cell, index);
    if ((int64_t)query.length * work->recipe.scoring.match > LARGEST_SCORE)
        raise_fault(work, index, FAULT_TOO_LARGE);
    else
        add_pair(work, pair, pair_size_for_scoring(&pair));
}

SHARED void fill_hit_score(const struct work *work, uint32_t index, uint32_t lane, uint32_t lanes)
{
    const struct pair_set *set = &work->pairs;
    const struct pair *pair = &set->pairs[index];
    const struct query query = query_of(work, pair->owner);
    const struct cell cell = cell_of_hit(work, &query, pair->owner);
    for (uint32_t i = lane; i < query.length; i += lanes) {
        uint64_t base = strand_bases(query.bases, query.length, cell.reverse, i) >> 60;
        pair_query(set, pair)[i] = (uint8_t)(base == BASE_N ? LETTER_UNKNOWN : base);
        if (pair_is_banded(pair))
            pair_path(set, pair)[i] = (int32_t)(cell.diagonal - cell.start + i);
    }
    for (uint32_t i = lane; i < cell.length; i += lanes)
        pair_target(set, pair)[i] = (uint8_t)base_at(work->screening.index.bases, cell.start + i);
}

SHARED void collect_hit_score(const struct work *work, uint32_t index)
{
    const struct pair *pair = &work->pairs.pairs[index];
    work->measures[pair->owner].score = pair->result;
    work->measures[pair->owner].scored = true;
}

#endif
