/* Telling FASTQ from alignments, and handing it to its own reader. */
#include "io/file_names.h"
#include "io/source_bytes.h"

bool is_fastq(const struct source_options *options, hFILE *stream, enum htsExactFormat detected)
{
    if (!options->accepts_fastq)
        return false;
    if (detected == empty_format)
        return options->format.format == fastq_format || is_named_as(options->path, "fastq");
    /* htslib takes only the plainest first records for FASTQ. */
    return detected == fastq_format ||
           (detected != bam && detected != cram &&
            (options->format.format == fastq_format ||
             (detected != sam && begins_as_fastq(stream)) ||
             (detected == text_format && is_named_as(options->path, "fastq"))));
}

int open_fastq(struct source *source, hFILE *stream, struct error *error)
{
    static const char header[] = "@HD\tVN:" SAM_FORMAT_VERSION "\tSO:unsorted\tGO:query\n";
    const struct source_options *options = source->options;
    int n_inputs = options->n_more_paths + 1;
    struct fastq_input input = {options->path,
                                n_inputs == 2 ? options->more_paths[0] : NULL,
                                stream,
                                options->relay,
                                options->interleaved,
                                options->ignore_missing_eof};
    source->format = fastq_format;
    if (fastq_open(&input, source->team, &source->fastq, error))
        return -1;
    if (n_inputs > (options->interleaved ? 1 : 2))
        return fail(error, "%s: FASTQ comes as one file%s; join any others with cat", source->name,
                    options->interleaved ? " when it is interleaved" : ", or as two of mates");
    if (options->n_regions || options->region_table)
        return fail(error, "%s: this is FASTQ, which has no regions", source->name);
    if (options->format.specific)
        return fail(error, "%s: FASTQ input has no option %s", source->name,
                    ((const hts_opt *)options->format.specific)->arg);
    source->header = sam_hdr_parse(sizeof header - 1, header);
    /* htslib parses the header at the first look-up, which must not be left to the threads. */
    return source->header && sam_hdr_count_lines(source->header, "HD") == 1 ? 0
                                                                            : fail_memory(error);
}

struct fastq_reader *source_fastq(const struct source *source)
{
    return source->fastq;
}
