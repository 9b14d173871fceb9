/* Where the records of a BGZF file begin, and going back there. */
#include <htslib/bgzf.h>
#include <htslib/hfile.h>

#include "io/source_bytes.h"

bool source_start(const struct source *source, uint64_t *start, uint64_t *next_block)
{
    if (source->file->format.compression != bgzf)
        return false;
    *start = (uint64_t)bgzf_tell(source->file->fp.bgzf);
    *next_block = (uint64_t)htell(source->file->fp.bgzf->fp);
    return true;
}

bool source_can_rewind(const struct source *source)
{
    return !source->several && source_has_blocks(source) && source->descriptor >= 0 &&
           !source->options->shard.count;
}

/* The body is read through the descriptor, so htslib still holds the header's last block. */
void source_rewind(struct source *source)
{
    BGZF *blocks = source->file->fp.bgzf;
    blocks->block_offset = (int)(source->body_start & UINT16_MAX);
    source->offset = (uint64_t)htell(blocks->fp);
}
