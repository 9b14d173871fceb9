/* bamsift mutant: the offset and the one changed letter that give the best score. The device only
 * counts; the weights are applied here, exactly. */
#include "pairwise/mutant.h"

enum { NO_LETTER = UINT8_MAX };

/* By letters of B and A: their class, and the lowest replacement for B's that gives each class. */
static uint8_t classes[N_RESIDUES][N_RESIDUES],
    replacements[N_RESIDUES][N_RESIDUES][N_PAIR_CLASSES];

static void mark_groups(const char *groups, enum pair_class class)
{
    for (const char *group = groups, *end; *group; group = end + 1) {
        end = strchr(group, ' ');
        for (const char *x = group; x < end; x++)
            for (const char *y = group; y < end; y++)
                classes[*x - 'A'][*y - 'A'] = (uint8_t) class;
    }
}

static void fill_tables(void)
{
    mark_groups("SAG ATV CSA SGND STPA STNK NEQHRK NDEQHK SNDEQK HFY FVLIM ", CLASS_SEMI);
    mark_groups("NDEQ NEQK STA MILV QHRK NHQK FYW HY MILF ", CLASS_CONSERVATIVE);
    for (int i = 0; i < N_RESIDUES; i++)
        classes[i][i] = CLASS_IDENTICAL;
    memset(replacements, NO_LETTER, sizeof replacements);
    for (int b = 0; b < N_RESIDUES; b++)
        for (int letter = 'Z' - 'A'; letter >= 0; letter--)
            for (int a = 0; a < N_RESIDUES && classes[b][letter] < CLASS_CONSERVATIVE; a++)
                replacements[b][a][classes[letter][a]] = (uint8_t)letter;
}

static uint8_t best_replacement(const struct problem *problem, uint32_t b, uint32_t a)
{
    const uint8_t *letters = replacements[b][a];
    int best = CLASS_OTHER; /* which is always within reach */
    for (int c = best + 1; c < N_PAIR_CLASSES; c++)
        if (letters[c] != NO_LETTER &&
            (problem->values[c] > problem->values[best] ||
             (problem->values[c] == problem->values[best] && letters[c] < letters[best])))
            best = c;
    return letters[best];
}

/* Ranks only the gains of letters that occur, since the kernel searches all of B for a rank that it
 * does not find. */
static void rank_gains(struct problem *problem, struct slide *slide)
{
    exact gains[MOST_RANKS]; /* by the classes before and after */
    uint32_t possible = 0;
    uint8_t ranks[MOST_RANKS] = {0};
    for (uint32_t i = 0; i < MOST_RANKS; i++)
        gains[i] = problem->values[i % N_PAIR_CLASSES] - problem->values[i / N_PAIR_CLASSES];
    for (uint32_t bs = problem->b_letters; bs; bs &= bs - 1) {
        for (uint32_t as = problem->a_letters; as; as &= as - 1) {
            uint32_t b = (uint32_t)trailing_zeros(bs), a = (uint32_t)trailing_zeros(as);
            slide->ranks[b][a] =
                N_PAIR_CLASSES * classes[b][a] + classes[best_replacement(problem, b, a)][a];
            possible |= 1U << slide->ranks[b][a];
        }
    }
    for (; possible; slide->n_ranks++) {
        exact *least = &problem->gains[slide->n_ranks];
        *least = gains[trailing_zeros(possible)];
        for (uint32_t i = 0; i < MOST_RANKS; i++)
            *least = possible >> i & 1 ? MIN_OF(*least, gains[i]) : *least;
        for (uint32_t i = 0; i < MOST_RANKS; i++) {
            if (gains[i] == *least) {
                ranks[i] = (uint8_t)slide->n_ranks;
                possible &= ~(1U << i);
            }
        }
    }
    for (uint32_t b = 0; b < N_RESIDUES; b++)
        for (uint32_t a = 0; a < N_RESIDUES; a++)
            slide->ranks[b][a] = ranks[slide->ranks[b][a]];
}

static void choose_mutant(struct problem *problem, const struct slide *slide,
                          const struct offset_tally *tallies, const uint8_t *a, const uint8_t *b)
{
    const exact other = problem->values[CLASS_OTHER];
    exact best = 0;
    for (uint32_t offset = 0; offset < slide_offsets(slide); offset++) {
        exact score = problem->gains[tallies[offset].rank];
        for (int c = 1; c < N_PAIR_CLASSES; c++)
            score += (problem->values[c] - other) * tallies[offset].counts[c - 1];
        if (offset == 0 || score > best) {
            best = score;
            problem->offset = offset;
        }
    }
    problem->best = best + other * slide->b_length;
    a += problem->offset;
    uint32_t at = 0;
    while (slide->ranks[b[at]][a[at]] != tallies[problem->offset].rank)
        at++;
    problem->position = at;
    problem->letter = best_replacement(problem, b[at], a[at]);
}

/* Makes the slides, all but their pointers, and adds up the memory that they need. */
static void make_slides(struct task *task, struct slide *slides, uint64_t *planes_size,
                        uint64_t *n_offsets)
{
    for (uint32_t i = 0; i < task_count(task); i++) {
        const struct sequence_pair *pair = &task_pairs(task)[i];
        slides[i] = (struct slide){.a_length = pair->first.length, .b_length = pair->second.length};
        memcpy(slides[i].classes, classes, sizeof classes);
        rank_gains((struct problem *)task->details.s + i, &slides[i]);
        *planes_size += slide_planes_size(&slides[i]);
        *n_offsets += slide_offsets(&slides[i]);
    }
}

static int solve_problems(struct task *task, struct error *error)
{
    struct device *device = &task->device;
    const struct sequence_pair *pairs = task_pairs(task);
    const uint8_t *letters = (const uint8_t *)task->letters;
    uint32_t count = task_count(task);
    uint64_t planes_size = 0, n_offsets = 0;
    struct slide *slides = buffer_reserve(&task->host, &task->fetched, count * sizeof *slides);
    if (!slides)
        return fail_memory(error);
    make_slides(task, slides, &planes_size, &n_offsets);
    uint8_t *sent = buffer_reserve(device, &task->arena, task->chunk.memory.l);
    uint8_t *planes = buffer_reserve(device, &task->work, planes_size);
    struct offset_tally *tallies =
        buffer_reserve(device, &task->results, n_offsets * sizeof *tallies);
    device_copy(device, sent, letters, task->chunk.memory.l);
    for (uint32_t i = 0; i < count; i++) {
        slides[i].a = sent + pairs[i].first.start;
        slides[i].b = sent + pairs[i].second.start;
        slides[i].planes = (uint32_t *)planes;
        slides[i].tallies = tallies;
        planes += slide_planes_size(&slides[i]);
        tallies += slide_offsets(&slides[i]);
    }
    device->backend->tally_slides(device->queue, slides, count);
    tallies = buffer_fetch(device, &task->results, n_offsets * sizeof *tallies);
    if (device_wait(device, error))
        return -1;
    for (uint32_t i = 0; i < count; tallies += slide_offsets(&slides[i++]))
        choose_mutant((struct problem *)task->details.s + i, &slides[i], tallies,
                      letters + pairs[i].first.start, letters + pairs[i].second.start);
    return 0;
}

static char *spell(char *to, const uint8_t *letters, uint32_t length)
{
    for (uint32_t i = 0; i < length; i++)
        *to++ = MUTANT_ALPHABET[letters[i]];
    *to = '\n';
    return to + 1;
}

/* The stretch of A, the signs, the mutant, and a mark under the changed letter. */
static char *draw(char *to, const struct problem *problem, const uint8_t *a, const uint8_t *mutant,
                  uint32_t length, uint8_t replaced)
{
    to = spell(to, a, length);
    for (uint32_t i = 0; i < length; i++)
        *to++ = "_.:*"[classes[mutant[i]][a[i]]];
    *to++ = '\n';
    to = spell(to, mutant, length);
    return to + sprintf(to, "%*s^ %c%u%c\n", (int)problem->position, "", MUTANT_ALPHABET[replaced],
                        problem->position + 1, MUTANT_ALPHABET[problem->letter]);
}

static int print_mutants(struct task *task, struct error *error)
{
    enum { MOST_LINES = 4, NUMBER_CHARACTERS = 128 };
    bool pretty = task->run->plan->pairwise.pretty;
    uint8_t *letters = (uint8_t *)task->chunk.memory.s;
    for (uint32_t i = 0; i < task_count(task); i++) {
        const struct problem *problem = (struct problem *)task->details.s + i;
        const struct sequence_pair *pair = &task_pairs(task)[i];
        uint32_t length = pair->second.length;
        uint8_t *mutant = letters + pair->second.start, replaced = mutant[problem->position];
        double score = problem->best ? (double)((long double)problem->best / problem->unit) : 0;
        if (ks_expand(&task->out, MOST_LINES * length + NUMBER_CHARACTERS) < 0)
            return fail_memory(error);
        char *to = task->out.s + task->out.l;
        mutant[problem->position] = problem->letter;
        to = pretty ? draw(to, problem, letters + pair->first.start + problem->offset, mutant,
                           length, replaced)
                    : spell(to, mutant, length);
        to += sprintf(to, pretty ? "offset %u, score %g\n\n" : "%u %g\n", problem->offset, score);
        task->out.l = (size_t)(to - task->out.s);
    }
    return 0;
}

static double seconds_moved(const struct sequence_pair *pair)
{
    const double letter_pairs_a_second = 150e9;
    return (pair->first.length - pair->second.length + 1.0) * pair->second.length /
           letter_pairs_a_second;
}

int run_mutant(const struct plan *plan, struct outputs *outputs, struct outcome *outcome,
               struct error *error)
{
    static const struct pairwise_job job = {.stage = "best mutant",
                                            .take = take_problems,
                                            .compute = solve_problems,
                                            .format = print_mutants,
                                            .seconds_moved = seconds_moved};
    fill_tables();
    return run_pairwise(plan, &job, outputs, outcome, error);
}
