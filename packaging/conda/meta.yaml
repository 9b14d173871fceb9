# Untested: it has never been built. htslib comes from Bioconda.
#   conda build -c conda-forge -c bioconda packaging/conda

package:
  name: bamsift
  version: 0.1.0

source:
  git_url: ../..

build:
  number: 0
  skip: true  # [not linux]
  script:
    - autoreconf --install
    - ./configure --prefix="$PREFIX" --with-cuda
    - make -j"$CPU_COUNT" install
  # The CUDA runtime is linked statically, and the package installs without a driver.
  ignore_run_exports_from:
    - cuda-nvcc

requirements:
  build:
    - {{ compiler('c') }}
    - {{ compiler('cxx') }}
    - autoconf
    - automake
    - cuda-nvcc >=12
    - make
    - pkg-config
  host:
    - htslib >=1.16
    - isa-l
    - jansson
    - libdeflate
    - zlib

test:
  commands:
    - bamsift version
    - test -f "$PREFIX/lib/bamsift/bamsift-cuda.so"
    - printf '@HD\tVN:1.6\n' | bamsift qc -o empty

about:
  license: MIT
  license_file: LICENSE
  summary: QC and filtering of sequencing reads, on the CPU or an NVIDIA GPU
