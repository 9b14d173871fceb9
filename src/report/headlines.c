#include "report/headlines.h"

const struct headline headlines[] = {
    {"reads", "Reads", 0},
    {"bases", "Bases", 0},
    {"kept_fraction", "Records kept", 1, true},
    {"mapped_fraction", "Mapped", 1, true},
    {"properly_paired_fraction", "Properly paired", 1, true},
    {"duplicate_rate", "Duplicates", 1, true},
    {"mean_mapq", "Mean MAPQ", 1},
    {"identity", "Identity", 2, true},
    {"mean_length", "Mean length", 0},
    {"length_n50", "Length N50", 0},
    {"median_insert_size", "Median insert", 0},
    {"mean_quality", "Mean quality", 1},
    {"q30_fraction", "Q30 bases", 1, true},
    {"gc_fraction", "GC", 1, true},
    {"mean_depth", "Mean depth", 2},
    {"fraction_at_20x", "Covered 20x", 1, true},
    {"on_target_fraction", "On target", 1, true},
    {0},
};
