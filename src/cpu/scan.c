/* Checksums, and letters and qualities by cycle, for one instruction set.
 *
 * A vector holds neighbouring cycles of one read. A, C, G, T and the commonest qualities are
 * counted by comparison into byte counters; whatever else turns up is counted a base at a time. */
#include <libdeflate.h>

#include "cpu/queue.h"
#include "cpu/vector.h"

enum { WIDTH = VECTOR_SIZE };

typedef byte_vector bytes;
typedef uint8_t half_bytes __attribute__((vector_size(WIDTH / 2)));
typedef uint16_t byte_pairs __attribute__((vector_size(WIDTH)));

/* Three qualities are nearly all that a sequencer that bins them gives. */
enum { N_COMMON = 3, FIRST_COMMON = LETTER_T + 1, N_COMPARED = FIRST_COMMON + N_COMMON };
enum { LATE = DENSE_CYCLES / WIDTH };

/* For one fragment and strand. A reverse read's vectors are taken from its end, so their lanes run
 * backwards. All vectors past the dense cycles share the last row. */
struct counters {
    bytes rows[LATE + 1][N_COMPARED];
    uint32_t n_reads, n_rows, n_late;
};

struct scan {
    struct counters counters[N_FRAGMENTS][2];
    struct {
        uint64_t errors, packed;
    } weights[N_QUALITIES];
    struct stats_tally *stats;
    uint8_t common[N_COMMON];
};

/* A weight's `packed` sums this many qualities, and counts those of 20 and of 30 or more. */
enum { STRETCH = 64, Q20_SHIFT = 16, Q30_SHIFT = 24 };

static inline byte_pairs widened(const uint8_t *at)
{
#ifdef __AVX512BW__
    return (byte_pairs)_mm512_cvtepu8_epi16(_mm256_loadu_si256((const __m256i *)at));
#elif defined __AVX2__
    return (byte_pairs)_mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)at));
#else
    half_bytes narrow;
    memcpy(&narrow, at, sizeof narrow);
    return __builtin_convertvector(narrow, byte_pairs);
#endif
}

/* `first` may be negative, since a record's fixed fields come before its bases. */
static inline bytes unpacked(const uint8_t *bases, int64_t first)
{
    byte_pairs own = widened(bases + (first >> 1));
    return (bytes)(first & 1 ? (own & 15) | widened(bases + (first >> 1) + 1) >> 4 << 8
                             : own >> 4 | (own & 15) << 8);
}

static void flush_rows(struct scan *scan, uint32_t fragment, bool reverse, uint32_t first,
                       uint32_t end)
{
    for (uint32_t row = first; row < end; row++) {
        for (uint32_t kind = 0; kind < N_COMPARED; kind++) {
            bytes *counts = &scan->counters[fragment][reverse].rows[row][kind];
            uint64_t *cycles =
                scan->stats->cycles[kind >= FIRST_COMMON
                                        ? quality_row(fragment, scan->common[kind - FIRST_COMMON])
                                        : letter_row(fragment, reverse, kind)] +
                (size_t)row * WIDTH;
            uint8_t own[WIDTH];
            memcpy(own, counts, WIDTH);
            *counts = (bytes){0};
            /* Three loops, so that each becomes vectors. */
            for (uint32_t lane = 0; row == LATE && lane < WIDTH; lane++)
                cycles[0] += own[lane];
            for (uint32_t lane = 0; row < LATE && reverse && lane < WIDTH; lane++)
                cycles[lane] += own[WIDTH - 1 - lane];
            for (uint32_t lane = 0; row < LATE && !reverse && lane < WIDTH; lane++)
                cycles[lane] += own[lane];
        }
    }
}

static void flush(struct scan *scan, uint32_t fragment, bool reverse)
{
    struct counters *counters = &scan->counters[fragment][reverse];
    flush_rows(scan, fragment, reverse, 0, counters->n_rows);
    counters->n_reads = counters->n_rows = counters->n_late = 0;
}

/* The lanes that hold a read's bases, as a vector and as bits. */
struct presence {
    bytes lanes;
    uint64_t bits;
};

SHARED struct presence presence_of(uint32_t count, bool at_end)
{
    static const uint8_t edge[3 * WIDTH] = {[WIDTH... 2 * WIDTH - 1] = 0xff};
    return (struct presence){load_bytes(edge + (at_end ? count : 2 * WIDTH - count)),
                             UINT64_MAX >> (64 - count) << (at_end ? WIDTH - count : 0)};
}

/* The widest vector may begin before the record does. */
SHARED bytes load_present(const uint8_t *at, struct presence present)
{
#ifdef __AVX512BW__
    return (bytes)_mm512_maskz_loadu_epi8(present.bits, at);
#else
    return load_bytes(at) & present.lanes;
#endif
}

/* A bit for each base of a stretch. */
struct lane_marks {
    uint64_t gc, common[N_COMMON], other_quality, other_letter;
};

/* Counts the lanes among `present` that hold `value`, and returns them. */
SHARED uint64_t count_equal(bytes *counts, bytes lanes, uint8_t value, struct presence present)
{
#ifdef __AVX512BW__
    __mmask64 equal =
        _mm512_mask_cmpeq_epi8_mask(present.bits, (__m512i)lanes, _mm512_set1_epi8((char)value));
    *counts = (bytes)_mm512_mask_sub_epi8((__m512i)*counts, equal, (__m512i)*counts,
                                          _mm512_set1_epi8(-1));
    return equal;
#else
    bytes equal = (bytes)(lanes == value) & present.lanes;
    *counts -= equal;
    return top_bits(equal);
#endif
}

SHARED void compare_vector(const struct scan *scan, bytes *row, bytes letters,
                           const uint8_t *qualities, struct presence present,
                           struct lane_marks *marks, uint32_t shift)
{
    uint64_t gc = count_equal(&row[LETTER_C], letters, BASE_C, present) |
                  count_equal(&row[LETTER_G], letters, BASE_G, present);
    uint64_t at = count_equal(&row[LETTER_A], letters, BASE_A, present) |
                  count_equal(&row[LETTER_T], letters, BASE_T, present);
    uint64_t others = present.bits;
    bytes own = load_present(qualities, present);
    UNROLLED
    for (uint32_t i = 0; i < N_COMMON; i++) {
        uint64_t common = count_equal(&row[FIRST_COMMON + i], own, scan->common[i], present);
        marks->common[i] |= common << shift;
        others ^= common;
    }
    marks->gc |= gc << shift;
    marks->other_quality |= others << shift;
    marks->other_letter |= (present.bits ^ (gc | at)) << shift;
}

/* Cycles [done, done + STRETCH) of a read. `reverse` is a constant in each copy of this. */
SHARED void scan_stretch(struct scan *scan, const uint8_t *bases, struct scanned_read *read,
                         bool reverse, uint32_t done, struct read_sums *sums)
{
    const uint32_t length = read->length, fragment = read->fragment;
    const uint8_t *qualities = bases + (length + 1) / 2;
    const int64_t start = reverse ? (int64_t)length - done - STRETCH : done;
    struct counters *counters = &scan->counters[fragment][reverse];
    struct lane_marks marks = {0};
    for (uint32_t step = 0; step < STRETCH && done + step < length; step += WIDTH) {
        uint32_t shift = reverse ? STRETCH - WIDTH - step : step,
                 left = MIN_OF(length - done - step, WIDTH);
        compare_vector(scan, counters->rows[MIN_OF((done + step) / WIDTH, LATE)],
                       unpacked(bases, start + shift), qualities + start + shift,
                       presence_of(left, reverse), &marks, shift);
    }

    uint64_t errors = 0, packed = 0;
    UNROLLED
    for (uint32_t i = 0; i < N_COMMON; i++) {
        errors += (uint64_t)count_ones(marks.common[i]) * scan->weights[scan->common[i]].errors;
        packed += (uint64_t)count_ones(marks.common[i]) * scan->weights[scan->common[i]].packed;
    }
    uint64_t *cycles = scan->stats->cycles[quality_row(fragment, 0)] + MIN_OF(done, DENSE_CYCLES);
    const uint64_t lane_mask = done < DENSE_CYCLES ? STRETCH - 1 : 0;
    for (uint64_t left = marks.other_quality; left; left &= left - 1) {
        uint64_t lane = (uint64_t)trailing_zeros(left), quality = qualities[start + (int64_t)lane];
        cycles[quality * CYCLE_COLUMNS + ((reverse ? ~lane : lane) & lane_mask)]++;
        errors += scan->weights[quality].errors;
        packed += scan->weights[quality].packed;
    }
    for (uint64_t left = marks.other_letter; left; left &= left - 1) {
        uint64_t at = (uint64_t)(start + trailing_zeros(left));
        count_dense_cycle(scan->stats,
                          letter_row(fragment, reverse, letter_of_base(base_at(bases, at))),
                          reverse ? length - 1 - at : at);
    }
    sums->gc += (uint32_t)count_ones(marks.gc);
    sums->errors += errors;
    sums->qualities += (uint16_t)packed;
    sums->q20 += (uint8_t)(packed >> Q20_SHIFT);
    sums->q30 += (uint8_t)(packed >> Q30_SHIFT);
}

SHARED void scan_read(struct scan *scan, const uint8_t *bases, struct scanned_read *read,
                      bool reverse)
{
    _Static_assert(DENSE_CYCLES % STRETCH == 0, "a stretch is all dense or all late");
    struct counters *counters = &scan->counters[read->fragment][reverse];
    struct read_sums sums = {0};
    for (uint32_t done = 0; done < read->length; done += STRETCH) {
        scan_stretch(scan, bases, read, reverse, done, &sums);
        if (done >= DENSE_CYCLES &&
            (counters->n_late += STRETCH / WIDTH) > UINT8_MAX - STRETCH / WIDTH) {
            flush_rows(scan, read->fragment, reverse, LATE, LATE + 1);
            counters->n_late = 0;
        }
    }
    read->sums = sums;
    counters->n_rows =
        MAX_OF(counters->n_rows, MIN_OF((read->length + WIDTH - 1) / WIDTH, LATE + 1));
    if (++counters->n_reads == UINT8_MAX)
        flush(scan, read->fragment, reverse);
}

/* A sample is enough, since the choice changes only the speed. */
static void choose_common_qualities(const struct work *work, uint8_t common[N_COMMON])
{
    enum { READS = 8, BASES = 128 };
    int16_t counts[N_QUALITIES] = {0};
    for (uint32_t i = 0; i < MIN_OF(work->batch.count, READS); i++) {
        struct record r = batch_record(&work->batch, i);
        for (uint32_t j = 0; j < MIN_OF(r.length, BASES); j++)
            counts[r.qualities[j]]++;
    }
    for (uint32_t i = 0; i < N_COMMON; i++) {
        common[i] = 0;
        for (uint32_t quality = 1; quality < N_QUALITIES; quality++)
            if (counts[quality] > counts[common[i]])
                common[i] = (uint8_t)quality;
        counts[common[i]] = -1;
    }
}

static void add_checksums(uint64_t *checksums, const uint8_t *record, const uint8_t *bases,
                          uint32_t length)
{
    uint32_t packed = (length + 1) / 2, name_size = record[AT_NAME_SIZE];
    checksums[0] +=
        libdeflate_crc32(0, record + AT_NAME, strnlen((const char *)record + AT_NAME, name_size));
    checksums[1] += libdeflate_crc32(0, bases, packed);
    checksums[2] += libdeflate_crc32(0, bases + packed, length);
}

void THIS_VARIANT(cpu_scan_reads)(struct queue *queue, const struct work *work)
{
    const struct census_work *census = &work->census;
    struct scan *scan = queue_scratch(queue, sizeof *scan);
    if (!scan)
        return;
    *scan = (struct scan){.stats = census->stats};
    choose_common_qualities(work, scan->common);
    for (uint32_t q = 0; q < N_QUALITIES; q++) {
        scan->weights[q].errors = census->error_weights[q];
        scan->weights[q].packed =
            q | (uint32_t)(q >= 20) << Q20_SHIFT | (uint32_t)(q >= 30) << Q30_SHIFT;
    }
    for (uint32_t i = 0; i < work->batch.count; i++) {
        struct scanned_read *read = &census->reads[i];
        const uint8_t *bases = work->batch.bytes + read->bases;
        if (read->uses & USE_CHECKSUMS)
            add_checksums(census->stats->checksums, work->batch.bytes + work->batch.offsets[i],
                          bases, read->length);
        if ((read->uses & USE_CYCLES) && read->reverse)
            scan_read(scan, bases, read, true);
        else if (read->uses & USE_CYCLES)
            scan_read(scan, bases, read, false);
    }
    for (uint32_t fragment = 0; fragment < N_FRAGMENTS; fragment++) {
        flush(scan, fragment, false);
        flush(scan, fragment, true);
    }
}
