/* A batch's status, and the message for a record's fault. */
#include <inttypes.h>

#include "engine/engine.h"

static const char *const causes[] = {
    [FAULT_FIELDS] = "its name, CIGAR and sequence do not fit in its stated size",
    [FAULT_CONTIG_ID] = "it names a contig that is not in the header",
    [FAULT_CIGAR_LENGTH] = "its CIGAR and sequence differ in length",
    [FAULT_TAGS] = "its tags are malformed",
    [FAULT_NAME] = "its name is longer than 254 characters",
    [FAULT_ERRORS_UNKNOWN] = "a rule needs its mismatches, and it has no MD or NM tag that gives "
                             "them; give the reference with --reference",
    [FAULT_UNSEEDED] =
        "--max-edits is too large for a read of its length to be screened without missing hits; "
        "lower it, give it as a percentage, or add --min-length or --keep-unscreened",
    [FAULT_NO_MATE] =
        "it has no mate to be written beside; name a file for such reads with --singletons",
    [FAULT_TOO_LARGE] = "it is too large to score or to write",
};

static void describe_missing_contig(const struct engine *engine, int32_t id, struct error *cause)
{
    const char *name = sam_hdr_tid2name(source_header(engine->source), id);
    const char *near = reference_near_name(engine->reference, name);
    describe_error(cause,
                   "contig %s is not in %s%s%s (--ignore-missing-contigs goes on without it)", name,
                   engine->plan->reference, near ? ", which has " : "", near ? near : "");
}

static int report_fault(struct slot *slot, uint32_t index, enum record_fault fault,
                        struct error *error)
{
    struct device *device = &slot->device;
    uint8_t start[AT_NAME + UINT8_MAX + 1] = {0};
    uint32_t offset;
    device_copy(device, &offset, slot->work.batch.offsets + index, sizeof offset);
    if (device_wait(device, error))
        return -1;
    device_copy(device, start, slot->work.batch.bytes + offset,
                MIN_OF(sizeof start - 1, slot->input_size - offset));
    if (device_wait(device, error))
        return -1;
    struct error cause;
    if (fault == FAULT_CONTIG_MISSING)
        describe_missing_contig(slot->engine, load_i32(start + AT_CONTIG), &cause);
    else
        describe_error(&cause, "%s", causes[fault]);
    bool named = fault != FAULT_FIELDS;
    const char *file = source_name(slot->chunk.source);
    uint64_t number = slot->first_record - slot->earlier_records + index + 1;
    if (fault == FAULT_NO_MATE)
        return fail(error, "%s: read %s: %s", file, (const char *)start + AT_NAME, cause.message);
    if (source_fastq(slot->chunk.source))
        file = fastq_locate(source_fastq(slot->chunk.source), number - 1, &number);
    return fail(error, "%s: record %" PRIu64 "%s%.*s%s: %s", file, number, named ? " (" : "",
                named ? start[AT_NAME_SIZE] : 0, (const char *)start + AT_NAME, named ? ")" : "",
                cause.message);
}

int fetch_status(struct slot *slot, struct error *error)
{
    const struct status *status = buffer_fetch(&slot->device, &slot->status_buffer, sizeof *status);
    if (device_wait(&slot->device, error))
        return -1;
    slot->status = *status;
    uint64_t fault = ~status->fault;
    return status->fault ? report_fault(slot, (uint32_t)(fault >> 8), fault & 0xff, error) : 0;
}
