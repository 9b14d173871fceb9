#include "io/header.h"

#include <errno.h>
#include <htslib/bgzf.h>
#include <inttypes.h>

#include "base/portable.h"
#include "io/htslib.h"

enum { LONGEST_HEADER = INT32_MAX, MOST_CONTIGS = 100000000, AT_TEXT_SIZE = 4, AT_TEXT = 8 };

static int check_sizes(uint64_t text_size, uint64_t n_contigs, const char *name,
                       struct error *error)
{
    if (text_size > LONGEST_HEADER)
        return fail(error, "%s: the header's size of %" PRIu64 " bytes is past the limit of 2 GB",
                    name, text_size);
    if (n_contigs > MOST_CONTIGS)
        return fail(error, "%s: the header's %" PRIu64 " contigs are past the limit of %d", name,
                    n_contigs, MOST_CONTIGS);
    return 0;
}

/* htslib allocates whatever a BAM claims, so the claims in its first block are checked first. */
static int check_claims(BGZF *file, const char *name, struct error *error)
{
    if (bgzf_peek(file) < -1)
        return fail(error, "%s: cannot read the header: %s", name, htslib_cause());
    const uint8_t *block = file->uncompressed_block;
    uint64_t size = (uint64_t)file->block_length;
    uint64_t text_size = size >= AT_TEXT ? load_u32(block + AT_TEXT_SIZE) : 0;
    uint64_t at_count = AT_TEXT + text_size;
    return check_sizes(text_size, size >= at_count + 4 ? load_u32(block + at_count) : 0, name,
                       error);
}

int header_read(htsFile *file, const char *name, sam_hdr_t **header, struct error *error)
{
    errno = 0;
    if (file->format.format == bam && check_claims(file->fp.bgzf, name, error))
        return -1;
    if (!(*header = sam_hdr_read(file)))
        return fail(error, "%s: cannot read the header: %s", name, htslib_cause());
    return check_sizes(sam_hdr_length(*header), (uint64_t)sam_hdr_nref(*header), name, error);
}

int header_parse(sam_hdr_t *header, const char *name, struct error *error)
{
    errno = 0;
    if (sam_hdr_count_lines(header, "HD") >= 0)
        return 0;
    return fail(error, "%s: cannot parse the header: %s", name, htslib_cause());
}
