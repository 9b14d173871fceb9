#include "io/htslib.h"

#include <errno.h>
#include <htslib/hfile.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void htslib_prepare(void)
{
    /* Before 1.22, htslib downloads CRAM references when REF_PATH is unset or empty. */
    const char *search_path = getenv("REF_PATH");
    if (!search_path || !*search_path)
        setenv("REF_PATH", "/nonexistent", 1);
    catch_htslib_errors();
}

int apply_format_options(htsFile *file, const hts_opt *options, bool has_references)
{
    for (; options; options = options->next) {
        hts_opt alone = *options;
        alone.next = NULL;
        if (alone.opt != HTS_OPT_NTHREADS && !(has_references && alone.opt == CRAM_OPT_REFERENCE) &&
            hts_opt_apply(file, &alone))
            return -1;
    }
    return 0;
}

/* A URL may also stand after a local name, as that of its index. */
static bool may_be_remote(const char *location)
{
    location += strncmp(location, "file:", 5) == 0 ? 5 : 0;
    return hisremote(location) || strstr(location, "://") || strstr(location, HTS_IDX_DELIM);
}

/* A line may have several. */
static int drop_locations_of(sam_hdr_t *header, int contig, enum locations which,
                             kstring_t *location)
{
    for (;;) {
        int found = sam_hdr_find_tag_pos(header, "SQ", contig, "UR", location);
        if (found || (which == REMOTE_LOCATIONS && !may_be_remote(ks_c_str(location))))
            return found < -1 ? -1 : 0;
        if (sam_hdr_remove_tag_id(header, "SQ", "SN", sam_hdr_tid2name(header, contig), "UR") <= 0)
            return -1;
    }
}

int drop_locations(sam_hdr_t *header, enum locations which)
{
    kstring_t location = KS_INITIALIZE;
    int status = 0;
    for (int i = 0; i < sam_hdr_nref(header) && status == 0; i++)
        status = drop_locations_of(header, i, which, &location);
    ks_free(&location);
    return status;
}

int draft_open(struct draft *draft, struct error *error)
{
    draft->descriptor = memfd_create("draft", MFD_CLOEXEC);
    if (draft->descriptor < 0)
        return fail(error, "cannot make a file in memory: %s", strerror(errno));
    snprintf(draft->path, sizeof draft->path, "/proc/self/fd/%d", draft->descriptor);
    return 0;
}

int draft_copy(const struct draft *draft, size_t left_out, struct output *output, uint64_t *size,
               struct error *error)
{
    *size = (uint64_t)lseek(draft->descriptor, 0, SEEK_END) - left_out;
    if (*size == 0)
        return 0;
    void *bytes = mmap(NULL, *size, PROT_READ, MAP_SHARED, draft->descriptor, 0);
    if (bytes == MAP_FAILED)
        return fail_memory(error);
    int status = output_write(output, bytes, *size, error);
    munmap(bytes, *size);
    return status;
}

void draft_close(struct draft *draft)
{
    if (*draft->path)
        close(draft->descriptor);
}
