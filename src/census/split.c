#include "census/split.h"

#include <inttypes.h>

static int add_part(struct split *split, const char *value, struct error *error)
{
    if (split->n_parts == MOST_SPLIT_VALUES)
        return fail(error, "its tag %s has more than the limit of %d values", split->tag,
                    MOST_SPLIT_VALUES);
    if (strchr(value, '/'))
        return fail(error, "its tag %s holds %s, which cannot be part of a file's name", split->tag,
                    value);
    struct split_part *part = split->parts[split->n_parts] = calloc(1, sizeof *part);
    if (!part || !(split->values[split->n_parts++] = strdup(value)))
        return fail_memory(error);
    free((void *)split->index.words);
    if (name_set_build(&split->index, split->values, split->n_parts))
        return fail_memory(error);
    if (census_new(&split->setting, &part->census, error) ||
        device_open(&part->device, split->setting.host, split->setting.team, error))
        return -1;
    part->counter = census_counter(part->census, &split->model, &part->device);
    return part->counter ? 0 : fail_memory(error);
}

static int deal_record(struct split *split, const struct batch *batch, uint32_t index,
                       struct error *error)
{
    struct record r = batch_record(batch, index);
    const uint8_t *value;
    uint32_t length = find_text(&r, TAG_NAME(split->tag[0], split->tag[1]), &value);
    if (!value)
        return fail(error, "it has no tag %s with text to split by", split->tag);
    int32_t number = name_set_find(&split->index, value, length);
    if (number == NOT_IN_SET && add_part(split, (const char *)value, error))
        return -1;
    struct split_part *part =
        split->parts[number == NOT_IN_SET ? split->n_parts - 1 : (size_t)number];
    if (hts_resize(uint32_t, part->count + 1, &part->capacity, &part->offsets, 0))
        return fail_memory(error);
    part->offsets[part->count++] = batch->offsets[index];
    return 0;
}

struct split_job {
    const struct split *split;
    const struct counted_batch *batch;
};

static int count_part(void *context, size_t index, struct error *error)
{
    const struct split_job *job = context;
    struct split_part *part = job->split->parts[index];
    struct counted_batch own = {
        {job->batch->batch.bytes, part->offsets, (uint32_t)part->count}, job->batch->size, 0};
    struct counter *counter = part->counter;
    if (part->count == 0)
        return 0;
    part->count = 0;
    return census_count(counter, &own, error) ||
                   (part->census->overlaps && census_overlaps(counter, error)) ||
                   census_place(counter, error) || census_join(counter, error) ||
                   census_sweep(counter, error)
               ? -1
               : 0;
}

int split_count(struct split *split, const struct counted_batch *batch, struct error *error)
{
    struct error cause;
    for (uint32_t i = 0; i < batch->batch.count; i++)
        if (deal_record(split, &batch->batch, i, &cause))
            return fail(error, "%s: record %" PRIu64 ": %s", split->setting.input_name,
                        batch->first_record + i + 1, cause.message);
    struct split_job job = {split, batch};
    return team_try(split->setting.team, split->n_parts, count_part, &job, error);
}

void split_free(struct split *split)
{
    if (!split)
        return;
    for (size_t i = 0; i < split->n_parts; i++) {
        device_close(&split->parts[i]->device);
        census_free(split->parts[i]->census);
        free(split->parts[i]->offsets);
        free(split->parts[i]);
        free(split->values[i]);
    }
    free((void *)split->index.words);
    free(split);
}
