#include "report/headlines.h"

const struct headline headlines[] = {
    {"reads", "Reads", 0},
    {"bases", "Bases", 0},
    {"kept_fraction", "Records kept", 1, true},
    {"mapped_fraction", "Mapped", 1, true, true},
    {"properly_paired_fraction", "Properly paired", 1, true, true},
    {"duplicate_rate", "Duplicates", 1, true},
    {"examined_duplicate_rate", "Duplicates marked", 1, true},
    {"estimated_library_size", "Library size", 0},
    {"mean_mapq", "Mean MAPQ", 1},
    {"identity", "Identity", 2, true},
    {"mean_length", "Mean length", 0},
    {"length_n50", "Length N50", 0},
    {"median_insert_size", "Median insert", 0},
    {"mean_quality", "Mean quality", 1},
    {"q30_fraction", "Q30 bases", 1, true},
    {"gc_fraction", "GC", 1, true},
    {"adapter_fraction", "With adapter", 2, true},
    {"screen_hit_fraction", "Screen hits", 2, true},
    {"mean_depth", "Mean depth", 2},
    {"fraction_at_20x", "Covered 20x", 1, true},
    {"on_target_fraction", "On target", 1, true},
    {"target_mean_depth", "Depth on target", 1},
    {0},
};

bool headline_applies(const struct headline *headline, const json_t *description)
{
    bool of_fastq = json_object_get(description, "adapters") != NULL;
    return !(headline->needs_alignments && of_fastq);
}
