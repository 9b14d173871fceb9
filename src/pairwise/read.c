/* Reading pairs of bases: a pair a line, or a record from each of two FASTA or FASTQ files. */
#include <inttypes.h>

#include "pairwise/run.h"

int add_sequence_pair(struct task *task, struct sequence_pair pair, struct error *error)
{
    return kputsn_(&pair, sizeof pair, &task->pair_list) < 0 ? fail_memory(error) : 0;
}

int refuse_length(size_t length, struct error *error)
{
    if (length > LONGEST_SEQUENCE)
        return fail(error, "a sequence is longer than the limit of %d letters", LONGEST_SEQUENCE);
    return 0;
}

static int refuse_letter(const char *line, const char *at, const char *hint, struct error *error)
{
    char quoted[64];
    return fail(error, "%s in column %zu is not a base%s", quote_character(*at, quoted),
                (size_t)(at - line) + 1, hint);
}

static const char *skip_separators(const char *at)
{
    while (*at == '\t' || *at == ' ' || *at == ',' || *at == ';' || *at == '"')
        at++;
    return at;
}

static bool ends_line(const char *at)
{
    return *at == '\n' || *at == '\r';
}

/* `at` is where the line stopped being two sequences. */
static int refuse_line(const struct task *task, const char *line, const char *at,
                       struct error *error)
{
    if (*line == '>' || *line == '@')
        return fail(error, "this is FASTA or FASTQ, which needs a second file to pair it with");
    if (ends_line(at))
        return fail(error, "expected two sequences, but there is only one");
    if (task->run->letters->count(at))
        return fail(error, "expected two sequences, but there are more columns");
    bool at_top = task->chunk.first == 0 && task_count(task) == 0;
    return refuse_letter(line, at, at_top ? "; a title line must begin with #" : "", error);
}

/* Returns where the line ends, or NULL. */
static const char *parse_line(struct task *task, const char *line, struct error *error)
{
    size_t (*count)(const char *) = task->run->letters->count;
    const char *first = skip_separators(line), *at = first;
    if (ends_line(at) || *at == '#')
        return line_end(at);
    size_t first_length = count(first);
    const char *second = skip_separators(first + first_length);
    size_t second_length = count(second);
    at = skip_separators(second + second_length);
    struct sequence_pair pair = {{(uint32_t)(first - task->letters), (uint32_t)first_length},
                                 {(uint32_t)(second - task->letters), (uint32_t)second_length}};
    bool failed = ((!second_length || !ends_line(at)) && refuse_line(task, line, at, error)) ||
                  refuse_length(MAX_OF(first_length, second_length), error) ||
                  add_sequence_pair(task, pair, error);
    return failed ? NULL : at;
}

int parse_pairs(struct task *task, struct error *error)
{
    const struct text *text = &task->run->inputs[0];
    if (task->run->plan->pairwise.second_path)
        return 0;
    if (text_load(text, &task->chunk, error))
        return -1;
    task->letters = task->chunk.start;
    for (const char *at = task->letters; at < task->chunk.end; task->n_lines++) {
        if (!(at = parse_line(task, at, &task->complaint))) {
            task->malformed = true;
            return 0;
        }
        at = line_after(at);
    }
    task->malformed = task->chunk.overlong && text_refuse_line(text, &task->complaint);
    return 0;
}

struct record_reader {
    const struct letter_kernels *letters;
    struct text *text;
    struct line *line; /* the next, or one with no start at the end */
    struct error cause;
};

static int refuse_record(const struct record_reader *reader, const char *message,
                         struct error *error)
{
    return fail(error, "%s: line %" PRIu64 ": %s", reader->text->name, reader->text->line, message);
}

static int advance(struct record_reader *reader, struct error *error)
{
    return text_next_line(reader->text, reader->line, error);
}

static int skip_qualities(struct record_reader *reader, size_t length, struct error *error)
{
    const struct line *line = reader->line;
    size_t seen = 0;
    if (!line->start || *line->start != '+')
        return refuse_record(reader, "the record has no + line and qualities", error);
    for (; seen < length && line->start; seen += line->length)
        if (advance(reader, error))
            return -1;
    if (seen != length)
        return refuse_record(reader, "the qualities are not as many as the bases", error);
    return advance(reader, error);
}

static int read_record(struct record_reader *reader, kstring_t *to, struct sequence *sequence,
                       struct error *error)
{
    const struct line *line = reader->line;
    char mark = *line->start, ending = mark == '>' ? '>' : '+';
    if (mark != '>' && mark != '@')
        return refuse_record(reader, "expected a FASTA or FASTQ record, beginning with > or @",
                             error);
    *sequence = (struct sequence){(uint32_t)to->l, 0};
    for (;;) {
        if (advance(reader, error))
            return -1;
        if (!line->start || *line->start == ending)
            return mark == '@' ? skip_qualities(reader, sequence->length, error) : 0;
        size_t length = reader->letters->count(line->start);
        if ((length < line->length &&
             refuse_letter(line->start, line->start + length, "", &reader->cause)) ||
            refuse_length(sequence->length += (uint32_t)length, &reader->cause))
            return refuse_record(reader, reader->cause.message, error);
        if (kputsn_(line->start, length, to) < 0)
            return fail_memory(error);
    }
}

static int take_records(struct task *task, struct error *error)
{
    struct pairwise_run *run = task->run;
    struct record_reader readers[2];
    kstring_t *letters = ks_clear(&task->chunk.memory);
    for (int i = 0; i < 2; i++) {
        readers[i].letters = run->letters;
        readers[i].text = &run->inputs[i];
        readers[i].line = &run->held[i];
        if (run->inputs[i].line == 0 && advance(&readers[i], error))
            return -1;
    }
    while (run->held[0].start && run->held[1].start &&
           letters->l + task->pair_list.l < run->batch_size) {
        struct sequence_pair pair;
        if (read_record(&readers[0], letters, &pair.first, error) ||
            read_record(&readers[1], letters, &pair.second, error) ||
            add_sequence_pair(task, pair, error))
            return -1;
    }
    if (!run->held[0].start != !run->held[1].start) {
        const struct text *longer = &run->inputs[!run->held[0].start];
        return fail(error, "%s: line %" PRIu64 ": it has more records than %s", longer->name,
                    longer->line, run->inputs[!run->held[1].start].name);
    }
    if (ks_expand(letters, BUFFER_PADDING) < 0)
        return fail_memory(error);
    task->letters = letters->s;
    task->last = !run->held[0].start;
    return 0;
}

int take_pairs(struct task *task, struct error *error)
{
    struct pairwise_run *run = task->run;
    if (run->plan->pairwise.second_path)
        return take_records(task, error);
    if (text_claim(&run->inputs[0], run->batch_size, &task->chunk, error))
        return -1;
    task->last = task->chunk.last;
    return 0;
}
