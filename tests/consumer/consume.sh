#!/usr/bin/env bash
# consume.sh CASE SOURCE_ROOT BUILD_ROOT PREFIX LIBDIR
# Uses the package as others will: installed outside the checkout, and found by their build tools.
set -euo pipefail
root=$2 build=$3 prefix=$4 libdir=$5
here=$root/tests/consumer
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

skip() {
    echo "skipped: $1"
    exit 77
}

require() {
    for tool; do
        command -v "$tool" >/dev/null || skip "$tool is not installed"
    done
}

# Points the tools at a package, given its library folder.
use() {
    lib=$1
    export PKG_CONFIG_PATH=$lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export LD_LIBRARY_PATH=$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# Installs the build under test, somewhere else than it was configured for. The cases take
# turns, since installing first builds whatever the tests did not need.
install_build() {
    flock "$build" meson install -C "$build" --quiet --destdir "$work/staged"
    use "$work/staged$libdir"
    [[ $prefix != /usr ]] || sed -i "s|=/usr|=$work/staged/usr|" "$lib/pkgconfig/cpgd.pc"
}

# run_client [--static] COMPILER ARGUMENT...: builds ./client with pkg-config's flags and runs it.
run_client() {
    local static=() flags
    if [[ $1 == --static ]]; then
        static=(--static)
        shift
    fi
    read -ra flags < <(pkg-config "${static[@]}" --cflags --libs cpgd)
    echo "$* ${flags[*]}"
    "$@" "${flags[@]}" -lm -o client
    ./client
}

# Prints "SYMBOL LIBRARY" for each symbol that the loader binds in the named library of ./client.
bindings() {
    LD_BIND_NOW=1 LD_DEBUG=bindings ./client 2>&1 |
        sed -nE "s|.*binding file [^ ]*/$1\.so[^ ]* .* to ([^ ]*) .*symbol .(\w+).*|\2 \1|p"
}

# A symmetric bump has its source in the middle of its highest pixel.
run_command() {
    printf '%s\n' 0 0 0 6 24 38 24 6 0 0 0 |
        "$1" deconvolve --sigma 1 --lambda 1 --background 0 - | tee sources.csv
    awk -F, 'NR == 2 && $1 > 5.49 && $1 < 5.51 { found = 1 } END { exit !found }' sources.csv
}

# The project's last commit, for the cases that start from the sources.
require_checkout() {
    require git
    [[ -e $root/.git ]] || skip "the sources are not a git checkout"
}

case_pkg_config() {
    require gcc g++ clang clang++
    install_build
    local strict=(-Wall -Wextra -Wpedantic -Werror)
    for compiler in gcc clang; do
        run_client "$compiler" -std=c99 "${strict[@]}" "$here/client.c"
    done
    for compiler in g++ clang++; do
        run_client "$compiler" -std=c++17 "${strict[@]}" -x c++ "$here/client.c"
    done
    # Conda's pkg-config guesses the prefix like this.
    diff <(pkg-config --cflags --libs cpgd) <(pkg-config --define-prefix --cflags --libs cpgd)
}

case_static() {
    install_build
    [[ -f $lib/libcpgd.a ]] || skip "there is no static library in this build"
    run_client --static cc -static "$here/client.c" -Wl,-Map=map
    grep -q libcpgd.a map
    if grep gslcblas map; then false; fi
}

case_cmake() {
    require cmake
    install_build
    cmake -S "$here/cmake" -B cmake -G Ninja -DCMAKE_PREFIX_PATH="$lib/cmake"
    cmake --build cmake
    cmake/usual
    [[ ! -f $lib/libcpgd.a ]] || LD_LIBRARY_PATH='' cmake/static
}

case_gsl_first() {
    install_build
    [[ -f $lib/libcpgd.so ]] || skip "there is no shared library in this build"
    run_client cc "$here/client.c" -Wl,--no-as-needed -lgsl -lgslcblas
    bindings libgsl | grep '^cblas_dgemm .*gslcblas' # the slow BLAS did take over in this host
    bindings libcpgd >bound
    grep '^dgemm_ ' bound
    # It gets the triangular solves, which cost a solve little, and none of the products.
    diff <(awk '/gslcblas/ { print $1 }' bound | sort -u) <(printf 'cblas_%s\n' dtrsm dtrsv)
}

# A CBLAS that has no Fortran names and no LAPACK, as GSL's own has not. The calls that this build
# makes are tried by linalg/cblas, so one object is enough here.
case_plain_cblas() {
    pkg-config --exists lapack || skip "there is no LAPACK"
    printf '%s\n' 'Name: plain' 'Description: A CBLAS alone' 'Version: 1' 'Libs: -lgslcblas' >plain.pc
    meson setup build "$root" --pkg-config-path "$work" -Dblas=plain -Dwerror=true -Dcommand=false \
        -Dexamples=false -Dtests=disabled -Ddefault_library=static
    ninja -C build lib/libcpgd.a.p/linalg_{blas,openblas}.c.o
    nm --undefined-only build/lib/libcpgd.a.p/*.o >imports
    grep 'w openblas_get_parallel' imports
    grep cblas_dgemm imports
    if grep -E 'd(gemm|gemv|syrk)_' imports; then false; fi
    grep 'gsl;-lgslcblas;.*-llapack' build/pkgconfig/cpgdConfig.cmake
    if meson setup other "$root" -Dblas=cmocka >log; then false; fi
    grep 'no library with a CBLAS' log
}

# Programs that were written against the fixed core of the interface, kept outside the project.
case_outside_clients() {
    local clients=$root/../shared/api
    [[ -d $clients ]] || skip "there is no ../shared/api"
    require c++
    install_build
    run_client cc "$clients/custom_loop.c"
    run_client c++ -std=c++17 "$clients/own_manifold.cpp"
}

# From the release archive, with every choice that is not the default.
case_archive() {
    require_checkout
    require clang
    pkg-config --exists blas-netlib lapack-netlib || skip "reference BLAS is not installed"
    git clone --quiet "$root" clone
    meson setup clone/build clone -Dtests=disabled
    meson dist -C clone/build --no-tests --formats gztar
    tar -xf clone/build/meson-dist/cpgd-*.tar.gz
    CC=clang meson setup build cpgd-*/ --prefix "$work/prefix" --libdir lib --buildtype plain \
        -Dblas=reference -Dsimd=false -Dtests=disabled -Dexamples=false
    meson install -C build --quiet
    rm -rf clone build cpgd-*/

    # Debian's alternatives would load OpenBLAS in its place.
    local system
    system=$(pkg-config --variable libdir blas-netlib)
    export LD_LIBRARY_PATH=$system/blas:$system/lapack
    use "$work/prefix/lib"
    run_command prefix/bin/cpgd
    run_client cc "$here/client.c"
    bindings libcpgd >bound
    if grep openblas bound; then false; fi
    objdump -d "$lib/libcpgd.so" >code
    if grep -m 1 ymm code; then false; fi
    rm "$lib"/libcpgd.so*
    run_client --static cc "$here/client.c"
}

# As a subproject that is fetched from a git URL: first without the command's dependencies, and
# then with the command, installed.
case_subproject() {
    require_checkout
    cp -r "$here/parent" "$here/client.c" .
    mv client.c parent
    mkdir parent/subprojects only
    printf '[wrap-git]\nurl = file://%s\nrevision = HEAD\n[provide]\ndependency_names = cpgd\n' \
        "$root" >parent/subprojects/cpgd.wrap
    pkg-config --exists openblas || skip "OpenBLAS is not installed"
    for name in gsl openblas; do
        cp "$(pkg-config --variable pcfiledir "$name")/$name.pc" only
    done
    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$work/only meson setup build parent \
        --prefix "$work/prefix" --libdir lib --buildtype plain | tee log
    if grep -Ei 'popt|csv|tiff|expat|jansson|png' log; then false; fi
    ninja -C build --quiet
    build/client
    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$work/only meson setup alone "$root" >log
    grep 'The cpgd command: no, only the library; it needs popt' log

    meson setup --reconfigure build parent -Dcpgd:command=true
    meson install -C build --quiet
    rm -rf build parent
    use "$work/prefix/lib"
    run_command prefix/bin/cpgd
    run_client cc "$here/client.c"
}

"case_$1"
