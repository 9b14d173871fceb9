// Filters each sample to a sorted, indexed BAM with reports, and joins those with MultiQC.

include { BAMSIFT_FILTER } from './modules/local/bamsift/filter/main'
include { BAMSIFT_QC     } from './modules/local/bamsift/qc/main'
include { MULTIQC        } from './modules/local/multiqc/main'

workflow {
    if (!params.input) {
        error('Name the sample sheet with --input: a CSV file with the columns sample and alignments')
    }
    def fasta = params.fasta ? file(params.fasta, checkIfExists: true) : []
    def reference = channel.value([[id: 'reference'], fasta])
    def samples = channel
        .fromPath(params.input, checkIfExists: true)
        .splitCsv(header: true, strip: true)
        .map { row -> [[id: row.sample], file(row.alignments, checkIfExists: true)] }

    def reports = channel.empty()
    if (params.qc_only) {
        BAMSIFT_QC(samples, reference)
        reports = BAMSIFT_QC.out.multiqc
    }
    else {
        BAMSIFT_FILTER(samples, reference)
        reports = BAMSIFT_FILTER.out.multiqc
    }
    MULTIQC(reports.map { _meta, files -> files }.collect(), file("${projectDir}/../multiqc_config.yaml"))
}
