process BAMSIFT_FILTER {
    tag "${meta.id}"
    label 'process_medium'
    label 'process_gpu'

    conda "${moduleDir}/environment.yml"
    container 'localhost/bamsift'

    input:
    tuple val(meta), path(reads, stageAs: 'input/*')
    tuple val(meta2), path(fasta)

    output:
    tuple val(meta), path("${prefix}.bam"), emit: bam
    tuple val(meta), path("${prefix}.bam.{csi,bai}"), emit: index, optional: true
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
    // The other half is for the reference and CUDA, which --memory leaves out.
    def memory = task.memory ? "--memory ${task.memory.toMega().intdiv(2)}M" : ''
    prefix = task.ext.prefix ?: "${meta.id}"
    """
    bamsift filter \\
        --threads ${threads} \\
        --device ${device} \\
        ${reference} \\
        ${memory} \\
        ${args} \\
        --qc ${prefix} \\
        -o ${prefix}.bam \\
        ${reads}
    """

    stub:
    prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.{bam,html,json,summary.tsv,stats}
    """
}
