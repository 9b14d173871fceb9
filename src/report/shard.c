#include "report/shard.h"

#include <libdeflate.h>

#include "config.h"
#include "report/description.h"

/* JSON holds only UTF-8, so each byte is written as the character with its number. */
static json_t *describe_bytes(const char *bytes, size_t size)
{
    char *text = malloc(2 * size + 1), *end = text;
    for (size_t i = 0; text && i < size; i++) {
        uint8_t byte = (uint8_t)bytes[i];
        if (byte >= 0x80)
            *end++ = (char)(0xc0 | byte >> 6);
        *end++ = (char)(byte >= 0x80 ? byte & 0xbf : byte);
    }
    json_t *value = json_stringn(text, (size_t)(end - text));
    free(text);
    return value;
}

static int append_bytes(kstring_t *bytes, const json_t *value)
{
    const uint8_t *text = (const uint8_t *)json_string_value(value);
    for (; text && *text; text += 1 + (*text >= 0x80))
        if (kputc(*text >= 0x80 ? (text[0] & 3) << 6 | (text[1] & 0x3f) : *text, bytes) < 0)
            return -1;
    return kputc('\0', bytes) < 0 ? -1 : 0;
}

static json_t *describe_targets(const struct named_regions *targets)
{
    json_t *list = json_array();
    for (size_t i = 0; targets && i < targets->count; i++) {
        const struct span *span = &targets->spans[i];
        const char *name = targets->text.s + targets->names[i];
        json_array_append_new(list,
                              json_pack("[iIIo]", span->contig, (json_int_t)span->start,
                                        (json_int_t)span->end, describe_bytes(name, strlen(name))));
    }
    return list;
}

static int add_to_checksum(const char *text, size_t size, void *checksum)
{
    *(uint32_t *)checksum = libdeflate_crc32(*(uint32_t *)checksum, text, size);
    return 0;
}

static json_int_t checksum_of(const json_t *value)
{
    uint32_t checksum = 0;
    json_dump_callback(value, add_to_checksum, &checksum, JSON_COMPACT | JSON_SORT_KEYS);
    return checksum;
}

json_t *describe_shard(const struct findings *findings, struct shard shard, uint64_t file_size,
                       uint32_t options)
{
    const struct census *census = findings->census;
    sam_hdr_t *header = census->setting.header;
    const char *text = sam_hdr_str(header);
    json_t *run = json_pack("{sisIsIsIsbsbsisoso}", "shards", (int)shard.count, "file_size",
                            (json_int_t)file_size, "options", (json_int_t)options, "tally_size",
                            (json_int_t)census->tally_size, "of_output", findings->verdicts != NULL,
                            "with_reference", census->work.stats_rules.mismatches, "window",
                            (int)census->setting.options->window, "targets",
                            describe_targets(census->segments ? census->segments->targets : NULL),
                            "header", describe_bytes(text, text ? strlen(text) : 0));
    json_t *content = json_pack("{sisoso}", "number", (int)shard.number, "run", run, "counts",
                                describe_raw_counts(census, findings->verdicts));
    return json_pack("{sIso}", "checksum", checksum_of(content), "content", content);
}

int read_shard_file(struct shard_file *file, const char *path, struct error *error)
{
    json_error_t cause;
    json_t *content;
    json_int_t checksum;
    const char *version;
    int number, count;
    file->whole = json_load_file(path, 0, &cause);
    if (check_json_memory(error))
        return -1;
    if (!file->whole)
        return fail(error, "%s: %s", path, cause.text);
    if (json_unpack(file->whole, "{sss{sIso}}", "bamsift_version", &version, "shard", "checksum",
                    &checksum, "content", &content))
        return fail(error, "%s: this is not the JSON report of a run with --shard", path);
    if (strcmp(version, PACKAGE_VERSION) != 0)
        return fail(error, "%s: only bamsift %s, which wrote it, can gather it", path, version);
    if (checksum != checksum_of(content) ||
        json_unpack(content, "{sis{si}soso}", "number", &number, "run", "shards", &count, "run",
                    &file->run, "counts", &file->counts) ||
        number < 1 || number > count || count > MOST_SHARDS)
        return fail(error, "%s: it was damaged or changed after it was written", path);
    file->shard = (struct shard){(uint32_t)number, (uint32_t)count};
    return 0;
}

static int read_targets(const json_t *list, int n_contigs, struct named_regions *targets,
                        struct error *error)
{
    size_t count = json_array_size(list);
    if (!(targets->spans = calloc(count + 1, sizeof *targets->spans)) ||
        !(targets->names = calloc(count + 1, sizeof *targets->names)))
        return fail_memory(error);
    for (; targets->count < count; targets->count++) {
        json_int_t start, end;
        json_t *name;
        int contig;
        if (json_unpack(json_array_get(list, targets->count), "[iIIo]", &contig, &start, &end,
                        &name) ||
            contig < 0 || contig >= n_contigs || start < 0 || start > end || end > UINT32_MAX)
            return fail(error, "its targets are damaged");
        targets->spans[targets->count] = (struct span){contig, (uint32_t)start, (uint32_t)end};
        targets->names[targets->count] = targets->text.l;
        if (append_bytes(&targets->text, name))
            return fail_memory(error);
    }
    return 0;
}

int read_sharded_run(const json_t *described, struct sharded_run *run,
                     struct named_regions *targets, struct error *error)
{
    kstring_t text = KS_INITIALIZE;
    run->of_output = json_is_true(json_object_get(described, "of_output"));
    run->with_reference = json_is_true(json_object_get(described, "with_reference"));
    run->window = (uint32_t)json_integer_value(json_object_get(described, "window"));
    run->header = append_bytes(&text, json_object_get(described, "header"))
                      ? NULL
                      : sam_hdr_parse(text.l - 1, text.s);
    ks_free(&text);
    if (!run->header)
        return fail(error, "its header is damaged");
    return read_targets(json_object_get(described, "targets"), sam_hdr_nref(run->header), targets,
                        error);
}
