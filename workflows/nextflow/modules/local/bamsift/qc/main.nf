process BAMSIFT_QC {
    tag "${meta.id}"
    label 'process_medium'
    label 'process_gpu'

    conda "${moduleDir}/environment.yml"
    container 'localhost/bamsift'

    input:
    tuple val(meta), path(reads, stageAs: 'input/*')
    tuple val(meta2), path(fasta)

    output:
    tuple val(meta), path("${prefix}.html"), emit: html
    tuple val(meta), path("${prefix}.json"), emit: json
    tuple val(meta), path("${prefix}.summary.tsv"), emit: summary
    tuple val(meta), path("${prefix}.gates.tsv"), emit: gates, optional: true
    tuple val(meta), path("${prefix}.{stats,flagstat,idxstats,coverage.tsv,*_mqc.json}"), emit: multiqc
    tuple val("${task.process}"), val('bamsift'), eval("bamsift version | sed '1!d;s/.* //'"), topic: versions, emit: versions_bamsift

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def reference = fasta ? "--reference ${fasta}" : ''
    def device = task.accelerator ? 'auto' : 'cpu'
    def threads = task.cpus - 1
    prefix = task.ext.prefix ?: "${meta.id}"
    """
    bamsift qc \\
        --threads ${threads} \\
        --device ${device} \\
        ${reference} \\
        ${args} \\
        -o ${prefix} \\
        ${reads}
    """

    stub:
    prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.{html,json,summary.tsv,stats}
    """
}
