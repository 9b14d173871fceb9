# Untested: it has never been built. From the top of a clean checkout:
#   docker build -f packaging/Dockerfile -t localhost/bamsift .
#   docker run --rm --gpus all -v "$PWD:/data" localhost/bamsift bamsift qc -o sample sample.bam

FROM nvidia/cuda:12.6.3-devel-ubuntu24.04 AS build
COPY . /src
RUN CONFIGURE_FLAGS=--with-cuda /src/bootstrap deb

# The CUDA runtime is inside the module, and --gpus brings the driver. Nextflow needs procps, and
# shards are joined with samtools.
FROM ubuntu:24.04
COPY --from=build /src/build/bamsift_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/bamsift_*.deb procps samtools \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/*
WORKDIR /data
CMD ["bamsift", "--help"]
