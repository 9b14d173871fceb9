#include <htslib/bgzf.h>
#include <htslib/hfile.h>

#include "io/index.h"
#include "io/source_bytes.h"

bool source_start(const struct source *source, uint64_t *start, uint64_t *next_block)
{
    if (source->file->format.compression != bgzf)
        return false;
    *start = (uint64_t)bgzf_tell(source->file->fp.bgzf);
    *next_block = (uint64_t)htell(source->file->fp.bgzf->fp);
    return true;
}
