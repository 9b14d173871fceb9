process MULTIQC {
    conda 'bioconda::multiqc=1.35'
    container 'multiqc/multiqc:v1.35'

    input:
    path reports, stageAs: 'reports/*'
    path config

    output:
    path "multiqc_report.html", emit: report

    script:
    """
    multiqc --no-version-check --config ${config} reports
    """

    stub:
    """
    touch multiqc_report.html
    """
}
