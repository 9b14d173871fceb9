/* Checksums, and letters and qualities by cycle. */
#include <cub/warp/warp_reduce.cuh>

#include "crc.cuh"
#include "queue.cuh"

namespace gpu
{
namespace
{

constexpr uint32_t SCAN_THREADS = 512, WARPS = SCAN_THREADS / WARP;

/* A thread takes the checksums of a short read, and a warp those of a long one. */
constexpr uint32_t LONGEST_SOLO_READ = 1024;

struct word_tables {
    uint32_t of_byte[4][256]; /* by the number of bytes that follow it in its word */
};

constexpr word_tables make_word_tables()
{
    word_tables tables = {};
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (uint32_t bit = 0; bit < 32; bit++)
            tables.of_byte[bit / 8][byte] = remainder = codec::crc_times_x(remainder);
    }
    return tables;
}

__device__ const word_tables WORD_TABLES = make_word_tables();

__device__ uint32_t solo_crc(const word_tables &tables, const uint8_t *bytes, uint32_t size)
{
    const auto &t = tables.of_byte;
    const uint8_t *const end = bytes + size;
    uint32_t crc = UINT32_MAX;
    for (; bytes < end && (uintptr_t)bytes % 4; bytes++)
        crc = t[0][(crc ^ *bytes) & 0xff] ^ crc >> 8;
    for (; bytes + 4 <= end; bytes += 4) {
        crc ^= *(const uint32_t *)bytes;
        crc = t[3][crc & 0xff] ^ t[2][crc >> 8 & 0xff] ^ t[1][crc >> 16 & 0xff] ^ t[0][crc >> 24];
    }
    for (; bytes < end; bytes++)
        crc = t[0][(crc ^ *bytes) & 0xff] ^ crc >> 8;
    return ~crc;
}

template <class value> __device__ value warp_sum(value own)
{
    typename cub::WarpReduce<value>::TempStorage unused;
    return cub::WarpReduce<value>(unused).Sum(own);
}

__global__ void __launch_bounds__(SCAN_THREADS) checksum_kernel(const __grid_constant__ work work)
{
    __shared__ word_tables tables;
    for (uint32_t i = threadIdx.x; i < 4 * 256; i += SCAN_THREADS)
        tables.of_byte[i / 256][i % 256] = WORD_TABLES.of_byte[i / 256][i % 256];
    __syncthreads();
    const uint32_t index = thread_number();
    uint32_t crcs[3] = {};
    if (index < work.batch.count && (work.census.reads[index].uses & USE_CHECKSUMS)) {
        const struct record r = batch_record(&work.batch, index);
        crcs[0] = solo_crc(tables, r.name, min(text_length(r.name, r.name_size), r.name_size));
        if (r.length <= LONGEST_SOLO_READ) {
            crcs[1] = solo_crc(tables, r.bases, (r.length + 1) / 2);
            crcs[2] = solo_crc(tables, r.qualities, r.length);
        }
    }
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t sum = warp_sum(crcs[i]);
        if (threadIdx.x % WARP == 0)
            claim(&work.census.stats->checksums[i], sum);
    }
}

/* A warp to a read. */
__global__ void __launch_bounds__(SCAN_THREADS) sums_kernel(const __grid_constant__ work work)
{
    const uint32_t index = thread_number() / WARP, lane = threadIdx.x % WARP;
    if (index >= work.batch.count)
        return;
    scanned_read &read = work.census.reads[index];
    const uint32_t length = read.length, uses = read.uses;
    const uint8_t *bases = work.batch.bytes + read.bases, *qualities = bases + (length + 1) / 2;
    if ((uses & USE_CHECKSUMS) && length > LONGEST_SOLO_READ) {
        const uint32_t crcs[] = {codec::warp_crc(bases, (length + 1) / 2),
                                 codec::warp_crc(qualities, length)};
        if (lane < 2)
            claim(&work.census.stats->checksums[1 + lane], lane ? crcs[1] : crcs[0]);
    }
    if (!(uses & USE_CYCLES))
        return;
    read_sums sums = {};
    for (uint32_t i = lane; i < length; i += WARP) {
        const uint32_t quality = qualities[i], base = base_at(bases, i);
        sums.qualities += quality;
        sums.errors += work.census.error_weights[quality];
        sums.gc += base == BASE_C || base == BASE_G;
        sums.q20 += quality >= 20;
        sums.q30 += quality >= 30;
    }
    sums = {warp_sum(sums.qualities), warp_sum(sums.errors), warp_sum(sums.gc), warp_sum(sums.q20),
            warp_sum(sums.q30)};
    if (lane == 0)
        read.sums = sums;
}

/* The qualities of SAM text, and 255 for none, fit in shared memory. */
constexpr uint32_t NEAR_QUALITIES = 96, NEAR_LETTERS = N_FRAGMENTS * NEAR_QUALITIES;
constexpr uint32_t NEAR_ROWS = NEAR_LETTERS + ROW_MISMATCHES - ROW_LETTERS;
constexpr uint32_t LATE_TILE = DENSE_CYCLES / WARP, BLOCKS_A_PROCESSOR = 2;

/* A block counts one tile of 32 cycles, a lane to each, so that no two lanes meet in a bank. The
 * last tile takes all later cycles. */
__global__ void __launch_bounds__(SCAN_THREADS) cycles_kernel(const __grid_constant__ work work)
{
    __shared__ uint32_t counts[NEAR_ROWS][WARP];
    const uint32_t lane = threadIdx.x % WARP, first = blockIdx.y * WARP;
    const uint64_t *longest = work.census.status->longest;
    if (first >= max(longest[0], max(longest[1], longest[2])))
        return;
    for (uint32_t row = threadIdx.x / WARP; row < NEAR_ROWS; row += WARPS)
        counts[row][lane] = 0;
    __syncthreads();

    const uint32_t column = min(first + lane, (uint32_t)DENSE_CYCLES);
    const uint32_t limit = blockIdx.y == LATE_TILE ? UINT32_MAX : first + WARP;
    auto &cycles = work.census.stats->cycles;
    for (uint32_t i = thread_number() / WARP; i < work.batch.count; i += gridDim.x * WARPS) {
        const scanned_read &read = work.census.reads[i];
        const uint32_t length = read.uses & USE_CYCLES ? read.length : 0, fragment = read.fragment;
        const uint8_t *bases = work.batch.bytes + read.bases, *qualities = bases + (length + 1) / 2;
        const bool reverse = read.reverse;
        for (uint32_t cycle = first + lane; cycle < min(length, limit); cycle += WARP) {
            const uint32_t at = reverse ? length - 1 - cycle : cycle;
            const uint8_t quality = qualities[at], near = quality + 1;
            const uint32_t letter = letter_of_base(base_at(bases, at));
            atomicAdd(
                &counts[NEAR_LETTERS + letter_row(fragment, reverse, letter) - ROW_LETTERS][lane],
                1);
            if (near < NEAR_QUALITIES)
                atomicAdd(&counts[fragment * NEAR_QUALITIES + near][lane], 1);
            else
                claim(&cycles[quality_row(fragment, quality)][column], 1);
        }
    }
    __syncthreads();
    for (uint32_t row = threadIdx.x / WARP; row < NEAR_ROWS; row += WARPS) {
        const uint32_t far = row < NEAR_LETTERS ? quality_row(row / NEAR_QUALITIES,
                                                              (uint8_t)(row % NEAR_QUALITIES - 1))
                                                : ROW_LETTERS + row - NEAR_LETTERS;
        if (counts[row][lane])
            claim(&cycles[far][column], counts[row][lane]);
    }
}

} // namespace

void scan_reads(queue *q, const work *work)
{
    const uint32_t count = work->batch.count, warp_blocks = blocks_for(count, WARPS);
    launch(q, checksum_kernel, blocks_for(count, SCAN_THREADS), SCAN_THREADS, *work);
    launch(q, sums_kernel, warp_blocks, SCAN_THREADS, *work);
    launch(q, cycles_kernel,
           dim3(min(warp_blocks, chip.n_processors * BLOCKS_A_PROCESSOR), LATE_TILE + 1),
           SCAN_THREADS, *work);
}

} // namespace gpu
