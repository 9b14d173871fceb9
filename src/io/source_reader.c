#include "io/source_reader.h"

#include <htslib/bgzf.h>
#include <inttypes.h>
#include <libdeflate.h>

#include "record/view.h"

enum {
    FIRST_GOAL = 96 << 10,
    GOAL_A_THREAD = 1 << 20,
    LARGEST_GOAL = 32 << 20,
    SMALLEST_USUAL_BLOCK = 4096
};

/* A small region is quickest a block at a time, without threads or fresh memory. */
enum { SINGLE_BLOCKS = 24 };

int reader_open(struct reader *reader, struct source *source, int n_sharing, struct copies *copies,
                struct error *error)
{
    int64_t share = (int64_t)team_size(source->team) * GOAL_A_THREAD / n_sharing;
    uint32_t goal = (uint32_t)clamp_i64(share, FIRST_GOAL, LARGEST_GOAL);
    uint32_t most_blocks = goal / SMALLEST_USUAL_BLOCK;
    *reader = (struct reader){.source = source,
                              .copies = copies,
                              .chunk = {.bytes = malloc(goal + BUFFER_PADDING),
                                        .blocks = malloc(most_blocks * sizeof(struct block)),
                                        .capacity = goal,
                                        .goal = FIRST_GOAL},
                              .faults = malloc(most_blocks),
                              .largest_goal = goal};
    return reader->chunk.bytes && reader->chunk.blocks && reader->faults ? 0 : fail_memory(error);
}

void reader_close(struct reader *reader)
{
    free(reader->chunk.bytes);
    free(reader->chunk.blocks);
    free(reader->faults);
    ks_free(&reader->chunk.text);
    ks_free(&reader->plain);
    parts_free(&reader->parsed);
    *reader = (struct reader){0};
}

static int inflate_one(void *context, size_t index, struct error *error)
{
    struct reader *reader = context;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return fail_memory(error);
    reader->faults[index] =
        (uint8_t)inflate_block(inflater, reader->chunk.bytes, &reader->chunk.blocks[index],
                               (uint8_t *)reader->plain.s + reader->plain.l);
    libdeflate_free_decompressor(inflater);
    return 0;
}

/* Adds a chunk to what is left unread. */
static int refill(struct reader *reader, struct error *error)
{
    struct chunk *chunk = &reader->chunk;
    kstring_t *plain = &reader->plain;
    size_t done = MIN_OF(reader->next, plain->l);
    copies_make(reader->copies, reader->source->team);
    plain->l -= done;
    reader->next -= done;
    if (done && plain->s)
        memmove(plain->s, plain->s + done, plain->l);
    chunk->most_blocks =
        reader->n_refills++ < SINGLE_BLOCKS ? 1 : reader->largest_goal / SMALLEST_USUAL_BLOCK;
    if (read_body(reader->source, chunk, error) ||
        (chunk->kind == CHUNK_SAM && chunk_parse(chunk, &reader->parsed, error)))
        return -1;
    if (ks_expand(plain, chunk->plain_size + BUFFER_PADDING) < 0)
        return fail_memory(error);
    char *to = plain->s + plain->l;
    if (chunk->kind == CHUNK_BAM)
        memcpy(to, chunk->bytes, chunk->size);
    for (size_t i = 0; chunk->kind == CHUNK_SAM && i < reader->parsed.count; i++)
        to = mempcpy(to, ks_c_str(&reader->parsed.part[i]), reader->parsed.part[i].l);
    if (team_try(reader->source->team, chunk->n_blocks, inflate_one, reader, error) ||
        chunk_check_blocks(chunk, reader->faults, error))
        return -1;
    plain->l += chunk->plain_size;
    if (reader->n_refills > SINGLE_BLOCKS)
        chunk->goal = MIN_OF(chunk->goal + chunk->goal / 2, reader->largest_goal);
    return 0;
}

int reader_seek(struct reader *reader, uint64_t from, uint64_t until, struct error *error)
{
    struct source *source = reader->source;
    source->file->fp.bgzf->block_offset = source->file->fp.bgzf->block_length;
    source->offset = from >> 16;
    source->last_block = (until - 1) >> 16;
    source->after_eof_block = true;
    reader->plain.l = 0;
    reader->next = from & 0xffff;
    reader->chunk.last = false;
    reader->chunk.goal = FIRST_GOAL;
    if (source->offset > (uint64_t)source->file_size)
        return fail(error, "%s: the index points past the end, so it is not this file's",
                    source->name);
    return 0;
}

static int fail_record(const struct reader *reader, const char *cause, struct error *error)
{
    const struct source *source = reader->source;
    return fail(error, "%s: record %" PRIu64 "%s: %s", source->name, reader->n_read + 1,
                source->query ? " of those that the index leads to" : "", cause);
}

int reader_next(struct reader *reader, const uint8_t **record, struct error *error)
{
    enum { RECORDS_AHEAD = 8, CACHE_LINE = 64 };
    for (*record = NULL; !*record;) {
        size_t left = reader->plain.l - MIN_OF(reader->next, reader->plain.l);
        const uint8_t *start = left >= 4 ? (uint8_t *)reader->plain.s + reader->next : NULL;
        if (start && !record_length_word_valid(load_u32(start)))
            return fail_record(reader, "its stated size is too small, or past the limit of 128 MB",
                               error);
        if (start && record_size(start) <= left)
            *record = start;
        else if (reader->chunk.last)
            return left && reader->source->offset <= reader->source->last_block
                       ? fail_record(reader, "the input ends inside the record", error)
                       : 0;
        else if (refill(reader, error))
            return -1;
    }
    if (!record_fields_fit(*record))
        return fail_record(reader, "its name, CIGAR and sequence do not fit in its stated size",
                           error);
    /* Other threads wrote these bytes, and a record is usually as long as its neighbours. */
    for (size_t line = 0; line < 3; line++)
        prefetch(*record + (size_t)RECORDS_AHEAD * record_size(*record) + line * CACHE_LINE -
                 CACHE_LINE / 2);
    reader->next += record_size(*record);
    reader->n_read++;
    return 0;
}
