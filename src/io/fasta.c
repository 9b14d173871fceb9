#include "io/fasta.h"

#include <errno.h>
#include <htslib/bgzf.h>
#include <htslib/kstring.h>

#include "io/fasta_index.h"
#include "io/htslib.h"
#include "record/bases.h"

/* Bases read at a time: an even number, and few enough to stay in cache. */
enum { STRETCH = 1 << 17, NOT_A_BASE = 0x100 };

static uint16_t codes[256];

static void fill_codes(void)
{
    for (int letter = 0; letter < 256; letter++)
        codes[letter] = letter <= ' ' || letter == '>' ? NOT_A_BASE : seq_nt16_table[letter];
    codes['U'] = codes['u'] = BASE_T;
}

static bool parse_entry(char *line, struct fasta_entry *entry)
{
    uint64_t *numbers[] = {&entry->length, &entry->offset, &entry->line_bases, &entry->line_size};
    entry->name = strsep(&line, "\t");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *start = line;
        *numbers[i] = line ? strtoull(start, &line, 10) : 0;
        if (line == start)
            return false;
    }
    return entry->length == 0 || (entry->line_bases > 0 && entry->line_size >= entry->line_bases &&
                                  entry->line_size - entry->line_bases < 256);
}

static int read_index(struct fasta *fasta, const char *path, struct error *error)
{
    int n_lines;
    char **lines = hts_readlines(path, &n_lines);
    if (!lines)
        return fail(error, "%s: cannot read the reference's index", path);
    fasta->entries = calloc((size_t)n_lines + 1, sizeof *fasta->entries);
    int status = fasta->entries ? 0 : fail_memory(error);
    for (int i = 0; i < n_lines; i++) {
        if (status || !*lines[i])
            free(lines[i]);
        else if (!parse_entry(lines[i], &fasta->entries[fasta->n_entries++]))
            status = fail(error, "%s: line %d is not a line of a FASTA index", path, i + 1);
    }
    free(lines);
    return status;
}

static int own_reader(struct fasta *fasta, BGZF **reader, struct error *error)
{
    BGZF **own = &fasta->readers[team_member()];
    if (!*own) {
        if (!(*own = bgzf_open(fasta->path, "r")))
            return fail(error, "%s: %s", fasta->path, strerror(errno));
        if (bgzf_compression(*own) == gzip)
            return fail(error, "%s: compress the reference with bgzip, not gzip", fasta->path);
        if ((*own)->is_compressed && bgzf_index_load(*own, fasta->path, ".gzi"))
            return fail(error, "%s: %s", fasta->path, htslib_cause());
    }
    *reader = *own;
    return 0;
}

int fasta_open(struct fasta *fasta, const char *path, const struct team *team, struct error *error)
{
    char *index_path;
    BGZF *reader;
    fill_codes();
    *fasta =
        (struct fasta){.path = path, .readers = calloc((size_t)team_size(team), sizeof(BGZF *))};
    if (!fasta->readers)
        return fail_memory(error);
    fasta->n_readers = team_size(team);
    if (fasta_index(path, error))
        return -1;
    if (asprintf(&index_path, "%s.fai", path) < 0)
        return fail_memory(error);
    int status = read_index(fasta, index_path, error);
    free(index_path);
    return status ? -1 : own_reader(fasta, &reader, error);
}

void fasta_close(struct fasta *fasta)
{
    for (int i = 0; i < fasta->n_readers; i++)
        if (fasta->readers[i])
            bgzf_close(fasta->readers[i]);
    for (int i = 0; i < fasta->n_entries; i++)
        free(fasta->entries[i].name);
    free(fasta->readers);
    free(fasta->entries);
}

static uint64_t file_offset(const struct fasta_entry *entry, uint64_t base)
{
    return entry->offset + base / entry->line_bases * entry->line_size + base % entry->line_bases;
}

/* `text` holds `count` bases from `first` on, and their line breaks. False if it does not. */
static bool pack_text(const struct fasta_entry *entry, uint64_t first, size_t count, uint8_t *text,
                      uint8_t *packed)
{
    size_t line = entry->line_bases - first % entry->line_bases;
    for (size_t from = line, to = line; to < count; from += line, to += line) {
        from += entry->line_size - entry->line_bases;
        if (text[from - 1] != '\n')
            return false;
        line = MIN_OF(entry->line_bases, count - to);
        memmove(text + to, text + from, line);
    }
    uint32_t seen = 0;
    text[count] = '=';
    for (size_t i = 0; i < (count + 1) / 2; i++) {
        uint32_t both = (uint32_t)codes[text[2 * i]] << 4 | codes[text[2 * i + 1]];
        packed[i] = (uint8_t)both;
        seen |= both;
    }
    return seen < NOT_A_BASE;
}

int fasta_pack(struct fasta *fasta, const struct fasta_entry *entry, uint64_t first, uint64_t end,
               uint8_t *packed, struct error *error)
{
    BGZF *reader;
    kstring_t text = KS_INITIALIZE;
    int status = own_reader(fasta, &reader, error);
    for (uint64_t at = first; at < end && status == 0; at += STRETCH) {
        size_t count = MIN_OF(STRETCH, end - at);
        uint64_t offset = file_offset(entry, at);
        size_t size = file_offset(entry, at + count - 1) + 1 - offset;
        if (ks_resize(&text, size + 1) < 0)
            status = fail_memory(error);
        else if (bgzf_useek(reader, (off_t)offset, SEEK_SET) ||
                 bgzf_read(reader, text.s, size) != (ssize_t)size ||
                 !pack_text(entry, at, count, (uint8_t *)text.s, packed + (at - first) / 2))
            status =
                fail(error,
                     "%s: sequence %s is not where the .fai index says; the file is damaged, or "
                     "has changed and needs a new index",
                     fasta->path, entry->name);
    }
    ks_free(&text);
    return status;
}
