/* sweep_matrices, against a textbook matrix. */
#include <stdlib.h>

#include "align/sweep.h"
#include "kernels.h"
#include "pairs.h"
#include "textbook.h"

enum { MOST_SWEEPS = 5, MARGIN = 3500 };

static struct sweep make_sweep(struct trial *trial, const struct pair_set *sent,
                               const struct pair *pair, uint32_t spacing)
{
    struct sweep sweep = {pair_query(sent, pair), pair_target(sent, pair),
                          (int32_t)pair->query_length, (int32_t)pair->target_length,
                          (int32_t)spacing};
    sweep.kept = device_buffer(trial, sweep_size(&sweep));
    trial->backend->clear(trial->queue, sweep.kept, 2 * sizeof(int32_t) * sweep_stride(&sweep));
    return sweep;
}

static bool has_textbook_rows(const struct sweep *sweep, const struct textbook *matrix)
{
    for (int i = 1; i <= sweep->rows; i++) {
        const int32_t *scores = sweep_row(sweep, i), *gaps = scores + sweep_stride(sweep);
        for (int j = 0; (i % sweep->spacing == 0 || i == sweep->rows) && j < sweep->columns; j++) {
            const struct textbook_cell *cell = textbook_cell(matrix, i, j + 1);
            if (scores[j] != cell->best || gaps[j] != MAX_OF(cell->down, 0))
                return false;
        }
    }
    return true;
}

static void check_launch(struct trial *trial, uint32_t count, uint32_t longest)
{
    const struct scoring scoring = random_scoring(trial);
    struct pair_maker maker = begin_pairs(trial, count, longest + MARGIN, pair_letters_size);
    struct sweep sweeps[MOST_SWEEPS];
    for (uint32_t i = 0; i < count; i++)
        make_pair(trial, &maker, random_shape(trial, random_extreme(trial, 0, longest), MARGIN));
    struct pair_set sent = upload_pairs(trial, &maker);
    for (uint32_t i = 0; i < count; i++)
        sweeps[i] =
            make_sweep(trial, &sent, &maker.set.pairs[i], random_extreme(trial, 1, longest));
    trial->backend->sweep_matrices(trial->queue, sweeps, count, &scoring);
    for (struct sweep *sweep = sweeps; sweep < sweeps + count; sweep++) {
        struct textbook matrix =
            fill_textbook(&maker.set, &maker.set.pairs[sweep - sweeps], &scoring, NULL);
        sweep->kept = download(trial, sweep->kept);
        expect(trial,
               memcmp(&sweep->peak, &matrix.peak, sizeof matrix.peak) == 0 &&
                   has_textbook_rows(sweep, &matrix),
               "%d x %d, spacing %d: %d at %d,%d, wanted %d at %d,%d", sweep->rows, sweep->columns,
               sweep->spacing, sweep->peak.score, sweep->peak.row, sweep->peak.column,
               matrix.peak.score, matrix.peak.row, matrix.peak.column);
        free(matrix.cells);
    }
    release_buffers(trial);
}

void check_sweep_matrices(struct trial *trial)
{
    for (int round = 0; round < (trial->quick ? 3 : 25); round++)
        check_launch(trial, 1 + random_below(trial, MOST_SWEEPS), trial->quick ? 300 : 1300);
}

static void run(struct trial *trial, const void *given)
{
    static const struct scoring usual = {1, 4, 6, 1};
    static struct sweep sweep;
    sweep = *(const struct sweep *)given;
    trial->backend->sweep_matrices(trial->queue, &sweep, 1, &usual);
}

void time_sweep_matrices(struct trial *trial)
{
    uint32_t length = trial->quick ? 2000 : trial->backend->on_host ? 30000 : 100000;
    struct pair_shape shape = {length, length, .substitutions = 50, .gaps = 20, .longest_gap = 3};
    struct pair_maker maker = begin_pairs(trial, 1, length, pair_letters_size);
    const struct pair *pair = make_pair(trial, &maker, shape);
    struct pair_set sent = upload_pairs(trial, &maker);
    struct sweep sweep = make_sweep(trial, &sent, pair, length / 32);
    double seconds = best_seconds(trial, run, &sweep);
    report(trial, "%8.4g pairs/s of %ux%u, %.1f GCUPS", 1 / seconds, length, length,
           (double)length * length / seconds / 1e9);
}
