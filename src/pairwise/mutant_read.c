/* Reading problems for `mutant`: four weights, A, B and a goal, with any white space between. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "pairwise/mutant.h"

/* A sum of LONGEST_SEQUENCE weights of this many digits still fits. */
enum { MOST_DIGITS = 30, MOST_EXPONENT = 250, N_WEIGHTS = N_PAIR_CLASSES, MOST_QUOTED = 30 };

/* A problem needs as much memory as this many more letters would. A batch of letters needs this
 * many times as much as one of bases. */
enum { PROBLEM_OVERHEAD = 2048, LETTER_WEIGHT = 8 };

struct problem_reader {
    struct text *text;
    struct line *rest; /* of the current line */
    struct line word;
};

#define refuse(reader, error, format, ...)                                                   \
    fail(error, "%s: line %" PRIu64 ": " format, (reader)->text->name, (reader)->text->line, \
         __VA_ARGS__)

/* Leaves `rest` at a word, or with no start at the end of the input. */
static int find_word(struct problem_reader *reader, struct error *error)
{
    struct line *rest = reader->rest;
    for (; rest->length && isspace((unsigned char)*rest->start); rest->length--)
        rest->start++;
    while (rest->length == 0 || *rest->start == '#') {
        if (text_next_line(reader->text, rest, error))
            return -1;
        if (!rest->start)
            break;
    }
    return 0;
}

static int take_word(struct problem_reader *reader, const char *wanted, struct error *error)
{
    struct line *rest = reader->rest;
    if (find_word(reader, error))
        return -1;
    if (!rest->start)
        return refuse(reader, error, "the input ends where %s should be", wanted);
    reader->word.start = rest->start;
    for (; rest->length && !isspace((unsigned char)*rest->start); rest->length--)
        rest->start++;
    reader->word.length = (size_t)(rest->start - reader->word.start);
    return 0;
}

static int refuse_word(const struct problem_reader *reader, const char *wanted, struct error *error)
{
    char quoted[64];
    for (size_t i = 0; i < reader->word.length; i++)
        if (!isprint((unsigned char)reader->word.start[i]))
            return refuse(reader, error, "expected %s, but found %s", wanted,
                          quote_character(reader->word.start[i], quoted));
    return refuse(reader, error, "expected %s, but found '%.*s'", wanted,
                  (int)MIN_OF(reader->word.length, MOST_QUOTED), reader->word.start);
}

struct decimal {
    exact digits;
    long exponent;
    int n_digits;
};

static bool parse_decimal(struct line word, struct decimal *number)
{
    const char *at = word.start + (*word.start == '-' || *word.start == '+');
    bool after_point = false, any_digit = false;
    int zeros = 0; /* that wait for a digit after them */
    *number = (struct decimal){0};
    for (; isdigit((unsigned char)*at) || (*at == '.' && !after_point); at++) {
        number->exponent -= after_point;
        after_point |= *at == '.';
        any_digit |= *at != '.';
        zeros += *at == '0' && number->digits;
        if (*at == '0' || *at == '.')
            continue;
        if ((number->n_digits += zeros + 1) > MOST_DIGITS)
            return false;
        for (; zeros; zeros--)
            number->digits *= 10;
        number->digits = 10 * number->digits + (*at - '0');
    }
    if (tolower((unsigned char)*at) == 'e' &&
        isdigit((unsigned char)at[1 + (at[1] == '-' || at[1] == '+')])) {
        char *end;
        number->exponent += clamp_i64(strtol(at + 1, &end, 10), INT32_MIN, INT32_MAX);
        at = end;
    }
    number->exponent += zeros;
    number->digits *= *word.start == '-' ? -1 : 1;
    return any_digit && at == word.start + word.length && labs(number->exponent) <= MOST_EXPONENT;
}

static int read_weights(struct problem_reader *reader, struct problem *problem, struct error *error)
{
    static const char wanted[] = "a weight such as 2 or 0.75, of at most 30 digits";
    struct decimal weights[N_WEIGHTS];
    long finest = 0;
    bool any = false;
    for (int i = 0; i < N_WEIGHTS; i++) {
        if (take_word(reader, "a weight", error))
            return -1;
        if (!parse_decimal(reader->word, &weights[i]))
            return refuse_word(reader, wanted, error);
        if (weights[i].digits && (!any || weights[i].exponent < finest))
            finest = weights[i].exponent;
        any |= weights[i].digits != 0;
    }
    for (int i = 0; i < N_WEIGHTS; i++) {
        struct decimal *weight = &weights[i];
        if (weight->digits && weight->n_digits + weight->exponent - finest > MOST_DIGITS)
            return refuse(reader, error, "the weights span more than %d decimal places",
                          MOST_DIGITS);
        for (; weight->exponent > finest; weight->exponent--)
            weight->digits *= 10;
        problem->values[CLASS_IDENTICAL - i] = i ? -weight->digits : weight->digits;
    }
    problem->unit = powl(10, (long double)-finest);
    return 0;
}

static int read_letters(struct problem_reader *reader, const char *name, kstring_t *to,
                        struct sequence *sequence, uint32_t *present, struct error *error)
{
    struct error cause;
    char quoted[64];
    if (take_word(reader, name, error))
        return -1;
    const struct line word = reader->word;
    if (refuse_length(word.length, &cause))
        return refuse(reader, error, "%s", cause.message);
    if (ks_expand(to, word.length) < 0)
        return fail_memory(error);
    *sequence = (struct sequence){(uint32_t)to->l, (uint32_t)word.length};
    for (size_t i = 0; i < word.length; i++) {
        uint32_t letter = (uint32_t)(word.start[i] | ('a' - 'A')) - 'a';
        if (letter >= N_RESIDUES - 1 && word.start[i] != '-')
            return refuse(reader, error, "%s at place %zu of %s is not a letter or '-'",
                          quote_character(word.start[i], quoted), i + 1, name);
        letter = MIN_OF(letter, N_RESIDUES - 1);
        *present |= 1U << letter;
        to->s[to->l++] = (char)letter;
    }
    return 0;
}

static bool word_is(struct line word, const char *text)
{
    return word.length == strlen(text) && strncasecmp(word.start, text, word.length) == 0;
}

static int read_problem(struct problem_reader *reader, struct task *task, struct error *error)
{
    static const char goals[] = "'maximum' or 'minimum' after the two sequences";
    kstring_t *letters = &task->chunk.memory;
    struct problem problem = {0};
    struct sequence_pair pair;
    if (read_weights(reader, &problem, error) ||
        read_letters(reader, "sequence A", letters, &pair.first, &problem.a_letters, error) ||
        read_letters(reader, "sequence B", letters, &pair.second, &problem.b_letters, error) ||
        take_word(reader, goals, error))
        return -1;
    if (word_is(reader->word, "minimum")) {
        for (int i = 0; i < N_PAIR_CLASSES; i++)
            problem.values[i] = -problem.values[i];
        problem.unit = -problem.unit;
    } else if (!word_is(reader->word, "maximum")) {
        return refuse_word(reader, goals, error);
    }
    if (pair.second.length > pair.first.length)
        return refuse(reader, error, "sequence B (%u letters) is longer than A (%u)",
                      pair.second.length, pair.first.length);
    if (kputsn_(&problem, sizeof problem, &task->details) < 0)
        return fail_memory(error);
    return add_sequence_pair(task, pair, error);
}

int take_problems(struct task *task, struct error *error)
{
    struct pairwise_run *run = task->run;
    struct problem_reader reader = {&run->inputs[0], &run->held[0]};
    kstring_t *letters = ks_clear(&task->chunk.memory);
    for (;;) {
        if (find_word(&reader, error))
            return -1;
        task->letters = letters->s;
        task->last = !reader.rest->start;
        size_t weight = letters->l + (size_t)PROBLEM_OVERHEAD * task_count(task);
        if (task->last || LETTER_WEIGHT * weight >= run->batch_size)
            return 0;
        if (read_problem(&reader, task, error))
            return -1;
    }
}
