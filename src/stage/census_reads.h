/* What is counted for FASTQ alone: adapters by cycle, and the cycles of long reads in bins. */
#ifndef BAMSIFT_STAGE_CENSUS_READS_H
#define BAMSIFT_STAGE_CENSUS_READS_H

#include "stage/cycle_events.h"

/* Wherever an adapter lies, it holds eight bases that begin at a multiple of four. Each such word
 * is hashed, and the filter says which adapters to look for around it. */
SHARED uint32_t find_adapters(const struct census_work *census, const struct record *r,
                              uint64_t (*starts)[CYCLE_BINS])
{
    uint32_t found = 0;
    for (uint32_t at = 0; at + PROBE_BASES <= r->length; at += PROBE_STEP) {
        uint32_t likely = census->adapter_filter[probe_hash(load_u32(r->bases + at / 2))];
        for (likely &= ~found; likely; likely &= likely - 1) {
            uint32_t adapter = (uint32_t)trailing_zeros(likely);
            for (uint32_t start = at - MIN_OF(at, PROBE_STEP - 1);
                 start <= at && start + ADAPTER_LENGTH <= r->length; start++) {
                if (sixteen_bases(r->bases, start) >> 4 * (16 - ADAPTER_LENGTH) !=
                    adapter_bases(adapter))
                    continue;
                count_one(&starts[adapter][cycle_bin(start)]);
                found |= 1U << adapter;
                break;
            }
        }
    }
    return found;
}

/* Of cycles [first, end). */
SHARED void count_late_bin(struct late_cycles *bin, const struct record *r, uint32_t first,
                           uint32_t end)
{
    uint32_t letters[LETTER_N + 1] = {0};
    for (uint32_t at = first; at < end; at += 16) {
        uint64_t word = sixteen_bases(r->bases, at), present = first_bases(end - at);
        for (uint32_t letter = 0; letter <= LETTER_N; letter++) {
            uint64_t code = letter == LETTER_N ? (uint32_t)BASE_N : 1U << letter;
            letters[letter] +=
                count_ones(present & ~bases_not_zero(word ^ code * LOWEST_BIT_OF_BASES));
        }
    }
    count_add(&bin->bases, end - first);
    count_add(&bin->quality_sum, sum_bytes(r->qualities + first, end - first));
    for (uint32_t letter = 0; letter <= LETTER_N; letter++)
        count_add(&bin->letters[letter], letters[letter]);
}

SHARED void survey_read(const struct work *work, uint32_t index)
{
    struct record r = batch_record(&work->batch, index);
    struct read_tally *tally = &work->census.read_tallies[record_fragment(&r)];
    uint32_t found = find_adapters(&work->census, &r, tally->adapter_starts);
    count_add(&tally->reads, 1);
    count_add(&tally->with_adapter, found % (1U << N_LIGATED_ADAPTERS) != 0);
    for (uint32_t bin = DENSE_CYCLES; r.length > DENSE_CYCLES && cycle_bin_start(bin) < r.length;
         bin++)
        count_late_bin(&tally->late[bin - DENSE_CYCLES], &r, cycle_bin_start(bin),
                       MIN_OF(cycle_bin_start(bin + 1), r.length));
}

#endif
