# shellcheck shell=bash disable=SC2034 # the scripts that source this file use its variables
# Installing and building, for the scripts here, example/run, tests/run and .ci/run. Everything goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${KINCC_BUILD:-$root/build}

build_packages=(
    gcc libc6-dev make autoconf automake pkgconf
    libhdf5-dev libopenmpi-dev openmpi-bin libgsl-dev zlib1g-dev libdeflate-dev libzstd-dev
    liblzf-dev libxxhash-dev libjansson-dev libarchive-dev libexpat1-dev libcairo2-dev fonts-dejavu-core
    libsqlite3-dev libmicrohttpd-dev libgnutls28-dev libcurl4-openssl-dev
    opencl-c-headers libopenblas0-pthread libigraph-dev
)
# npm builds the explorer, which a release tarball holds ready.
if [[ ! -d $root/web/prebuilt ]] && ! command -v npm >/dev/null; then
    build_packages+=(npm ca-certificates)
fi
test_packages=(
    chromium chromium-driver python3-selenium
    check ocl-icd-libopencl1 pocl-opencl-icd snakemake groff-base iproute2
    python3-pytest python3-pytest-xdist python3-hypothesis
    python3-anndata python3-openpyxl python3-xlsxwriter zstd r-bioc-deseq2 r-bioc-limma r-bioc-preprocesscore python3-mpmath
    python3-numpy python3-scipy python3-pandas python3-h5py python3-igraph python3-networkx python3-xxhash
    python3-yaml python3-jsonschema python3-prometheus-client openssl
    libblas3 liblapack3 r-cran-wgcna
    r-cran-hdf5r r-cran-processx r-cran-igraph r-cran-repr r-cran-testthat
)

say() {
    echo "== $*" >&2
}

# Without asking for a password, as on a cluster that would be reported as an incident.
can_be_root() {
    ((EUID == 0)) && return
    command -v sudo >/dev/null &&
        { [[ " $(id -nG) " =~ \ (sudo|admin|wheel)\  ]] || sudo -n true 2>/dev/null; }
}

# Installs those of the Debian packages that are missing. KINCC_NO_INSTALL=1 only names them.
install_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        say "This is not Debian, so nothing is installed. It would need: $*"
        return
    fi
    for package; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    if [[ -n ${KINCC_NO_INSTALL:-} ]]; then
        say "Missing, and not installing: ${missing[*]}"
        return
    fi
    if ((EUID != 0)); then
        if ! can_be_root; then
            say "You cannot use sudo. Root could run: apt-get install ${missing[*]}"
            return 1
        fi
        as_root=(sudo)
    fi
    say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update >&2 || say "Some package lists are out of date; trying with them"
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_install PREFIX [--channel URL] PACKAGE...: from conda-forge, into a new or an old environment.
conda_install() {
    local prefix=$1 tool verb=create
    shift
    tool=$(type -P "${MAMBA_EXE:-micromamba}" mamba "${CONDA_EXE:-conda}" | sed -n 1p) || :
    if [[ -z $tool ]]; then
        say "This needs micromamba, mamba or conda on the PATH. Load your cluster's module for one," \
            "or install micromamba, which is one file and needs no root."
        return 1
    fi
    [[ ! -d $prefix/conda-meta ]] || verb=install
    [[ $verb == install || ! -d $prefix ]] || rmdir "$prefix"
    say "Installing with ${tool##*/}: $*"
    "$tool" "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
}

# configure_kincc FOLDER [CONFIGURE_FLAG...]: with no flags, an earlier configuration is kept.
configure_kincc() {
    local folder=$1
    shift
    [[ -x $root/configure ]] || (cd "$root" && autoreconf --install) >&2 || return
    mkdir -p "$folder" || return
    if (($#)) || [[ ! -f $folder/Makefile ]]; then
        (cd "$folder" && "$root/configure" --quiet "$@") >&2
    fi
}

# Takes the same arguments.
build_kincc() {
    say "Building $1/kincc"
    configure_kincc "$@"
    run_make "$1"
}

run_make() {
    make --silent --no-print-directory -j "$(nproc)" -C "$@" >&2
}
