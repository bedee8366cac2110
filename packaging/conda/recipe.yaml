# For rattler-build, with conda-forge. scripts/make-conda builds it.
recipe:
  name: kincc
  version: ${{ env.get("KINCC_VERSION") }}

source:
  path: ../..
  filter:
    include: [configure.ac, Makefile.am, COPYING, bindings/**, data/**, m4/**, man/**, scripts/**, src/**, tests/**, web/**]
    exclude: ["**/node_modules/**", "**/*.o"]

build:
  number: ${{ env.get("KINCC_BUILD_NUMBER", default="0") }}

outputs:
  - package:
      name: kincc
    build:
      script:
        env:
          CUDA_ARCHS: ${{ env.get("CUDA_ARCHS", default="") }}
          # For npm, at sites with a certificate authority of their own.
          NODE_EXTRA_CA_CERTS: ${{ env.get("NODE_EXTRA_CA_CERTS", default="") }}
        content: |
          autoreconf --install
          ./configure --prefix="$PREFIX" --with-cuda="$BUILD_PREFIX" --with-opencl NVCCFLAGS="-ccbin $CXX"
          make web/dist/index.html # which `make` alone would go on without
          make -j "$CPU_COUNT" install

    requirements:
      build:
        - ${{ compiler("c") }}
        - ${{ compiler("cxx") }}
        - ${{ stdlib("c") }}
        # The last CUDA that knows the V100, and it knows Blackwell. Only the driver is needed to run.
        - cuda-nvcc-impl 12.9.*
        - autoconf
        - automake
        - make
        - nodejs
        - pkg-config
      host:
        - cairo
        - expat
        - freetype
        - gnutls
        - gsl
        - hdf5 * nompi*
        - igraph
        - jansson
        - libarchive
        - libcurl
        - libdeflate
        - libiconv
        - liblzf
        - libmicrohttpd
        - libsqlite
        - opencl-headers
        - openmpi 5.*
        - xorg-xorgproto
        - xxhash
        - zlib
        - zstd
      run:
        - fonts-conda-ecosystem
        - libopenblas

    tests:
      - script: bash tests/installed "$PREFIX/bin/kincc"
        files:
          source: [data/, tests/installed]

  - package:
      name: kincc-python
    build:
      noarch: python
      script: python -m pip install --no-deps --no-build-isolation ./bindings/python
    requirements:
      host: [python, pip, setuptools]
      run:
        - ${{ pin_subpackage("kincc", upper_bound="x.x.x") }}
        - python >=3.10
        - h5py
        - numpy
        - pandas
        - scipy
    tests:
      - python:
          imports: [kincc]

about:
  summary: Gene co-expression networks, the same on any hardware
  license: GPL-3.0-or-later
  license_file: COPYING
