# The local channel holds what packaging/conda builds.
channels:
  - conda-forge
  - bioconda
dependencies:
  - local::bamsift
