#include "census/depth_events.h"

/* Each mode gets its own copy of the loop. */
enum sweep_mode { SWEEP_PLAIN, SWEEP_QUALITIES, SWEEP_GROUPS, SWEEP_SEGMENTS /* and groups */ };

struct sweep {
    struct sweeper sweeper;
    uint32_t position, until;
    uint64_t stats_depth, depth, quality_sum, n_qualities;
    struct contig_totals totals;
    uint64_t shared_depth, segment_sum;
    size_t segment;
    uint32_t by_level[N_THRESHOLDS + 1];
};

SHARED uint64_t stats_bin(struct depth_bins bins, uint64_t depth)
{
    uint32_t past = (uint32_t)depth - bins.min;
    uint32_t bin = 2 + MIN_OF(bins.step == 1 ? past : past / bins.step, bins.count);
    return depth == 0 ? 0 : depth < bins.min ? 1 : bin;
}

SHARED void count_level(struct depth_levels *levels, uint64_t depth, uint64_t length)
{
    levels->positions[MIN_OF(depth, DEEPEST_LEVEL)] += length;
    levels->sum += depth * length;
}

SHARED void leave_segment(struct sweep *sweep)
{
    if (sweep->segment_sum)
        add_to_segment(sweep->sweeper.setting.segments, sweep->segment, sweep->segment_sum,
                       sweep->by_level);
    sweep->segment++;
    sweep->segment_sum = 0;
    memset(sweep->by_level, 0, sizeof sweep->by_level);
}

SHARED void advance_in_segments(struct sweep *sweep, uint32_t until)
{
    const uint32_t *ends = sweep->sweeper.setting.segments->ends;
    uint64_t depth = sweep->depth - sweep->shared_depth;
    uint32_t level = 0;
    for (int i = 0; i < N_THRESHOLDS; i++)
        level += depth >= depth_thresholds[i];
    for (uint32_t from = sweep->position;; leave_segment(sweep)) {
        uint32_t end = MIN_OF(ends[sweep->segment], until);
        sweep->segment_sum += depth * (end - from);
        sweep->by_level[level] += end - from;
        if ((from = end) == until)
            return;
    }
}

SHARED void advance(struct sweep *sweep, enum sweep_mode mode, uint64_t key)
{
    const struct sweeper *sweeper = &sweep->sweeper;
    uint32_t position = MIN_OF((uint32_t)(key >> sweeper->position_shift), sweep->until);
    uint64_t length = position - sweep->position;
    if (mode == SWEEP_SEGMENTS)
        advance_in_segments(sweep, position);
    sweep->position = position;
    sweeper->bins[stats_bin(sweeper->setting.bins, sweep->stats_depth)] += length;
    if (mode >= SWEEP_GROUPS)
        count_level(&sweeper->levels[sweeper->setting.n_groups], sweep->depth, length);
    length =
        sweep->depth >= (mode == SWEEP_QUALITIES ? sweeper->setting.min_depth : 1) ? length : 0;
    sweep->totals.covered += length;
    sweep->totals.depth_sum += length * sweep->depth;
    if (mode == SWEEP_QUALITIES) {
        sweep->totals.quality_sum += length * sweep->quality_sum;
        sweep->totals.n_qualities += length * sweep->n_qualities;
    }
}

/* `count` wraps round to undo an event. */
SHARED void apply(struct sweep *sweep, enum sweep_mode mode, uint64_t key, uint64_t count)
{
    const struct sweeper *sweeper = &sweep->sweeper;
    uint64_t tag = (key & (((uint64_t)1 << sweeper->position_shift) - 1)) >> 1,
             label = tag >> TRACK_BITS;
    uint64_t change = key & 1 ? count : -count;
    sweep->stats_depth += tag & TRACK_STATS ? change : 0;
    sweep->shared_depth += mode == SWEEP_SEGMENTS && tag == TAG_SHARED ? change : 0;
    change = tag & TRACK_COVERAGE ? change : 0;
    sweep->depth += change;
    if (mode >= SWEEP_GROUPS) {
        struct group_depth *group = &sweeper->groups[label];
        count_level(&sweeper->levels[label], group->depth, sweep->position - group->position);
        *group = (struct group_depth){group->depth + change, sweep->position};
    } else if (mode == SWEEP_QUALITIES && label) {
        sweep->quality_sum += change * (label - 1);
        sweep->n_qualities += change;
    }
}

/* Every interval ends, so the depth where the carry begins is what its events take away; and
 * every depth is back at 0 after the last event. */
SHARED struct contig_totals sweep_in_mode(struct sweep sweep, enum sweep_mode mode,
                                          struct count_list carried, struct events own)
{
    for (size_t i = 0; i < carried.count; i++)
        apply(&sweep, mode, carried.items[i].key, -carried.items[i].count);
    size_t next = 0;
    for (size_t i = 0; i < carried.count; i++) {
        for (; next < own.count && own.keys[next] < carried.items[i].key; next++) {
            advance(&sweep, mode, own.keys[next]);
            apply(&sweep, mode, own.keys[next], 1);
        }
        advance(&sweep, mode, carried.items[i].key);
        apply(&sweep, mode, carried.items[i].key, carried.items[i].count);
    }
    for (; next < own.count; next++) {
        advance(&sweep, mode, own.keys[next]);
        apply(&sweep, mode, own.keys[next], 1);
    }
    if (mode == SWEEP_SEGMENTS)
        leave_segment(&sweep);
    return sweep.totals;
}

void sweep_events(struct sweeper *sweeper, int32_t contig, uint32_t from, uint32_t until,
                  struct count_list carried, struct events own)
{
    const struct segments *segments = sweeper->setting.segments;
    const struct sweep start = {.sweeper = *sweeper,
                                .position = from,
                                .until = until,
                                .segment = segments ? segment_at(segments, contig, from) : 0};
    struct contig_totals found =
        segments                         ? sweep_in_mode(start, SWEEP_SEGMENTS, carried, own)
        : sweeper->setting.n_groups      ? sweep_in_mode(start, SWEEP_GROUPS, carried, own)
        : sweeper->setting.min_depth > 1 ? sweep_in_mode(start, SWEEP_QUALITIES, carried, own)
                                         : sweep_in_mode(start, SWEEP_PLAIN, carried, own);
    struct contig_totals *totals = cached_contig(sweeper->contigs, contig);
    totals->covered += found.covered;
    totals->depth_sum += found.depth_sum;
    totals->quality_sum += found.quality_sum;
    totals->n_qualities += found.n_qualities;
}
