#!/usr/bin/env bash
# The ABI check must fail on breaks and pass on additions. Each is planted in a copy of the real
# headers and version script, around one function that has an opaque object, a table and an enum.
set -euo pipefail
source_root=$1
command -v abidiff >/dev/null || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# build SED_SCRIPT [COMPILER_ARGUMENT...]
build() {
    cp -r "$source_root"/{include,lib/cpgd.map} .
    echo 'struct cpgd_loss { void *user; };' >loss.h
    cat >loss.c <<'END'
#include <cpgd.h>
#include "loss.h"
cpgd_status cpgd_loss_custom(const cpgd_loss_ops *ops, void *user, size_t features, cpgd_loss **out)
{
    return (*out)->user == user ? CPGD_OK : CPGD_ERROR_STATE;
}
END
    sed -i -E "$1" include/cpgd/{core,loss}.h loss.[ch] cpgd.map
    gcc -shared -fPIC -g -Iinclude loss.c -o libcpgd.so \
        -Wl,--version-script=cpgd.map,-soname,libcpgd.so.1 "${@:2}"
}

abi() {
    python3 "$source_root/tests/consumer/abi/abi.py" "$1" libcpgd.so include baseline.xml
}

# rejects WORDS_IN_THE_REPORT SED_SCRIPT [COMPILER_ARGUMENT...]
rejects() {
    build "${@:2}"
    if abi check >report 2>&1 || ! grep -q "$1" report; then
        cat report
        echo "The check did not report '$1' after: ${*:2}"
        exit 1
    fi
    echo "Rejected: ${*:2}"
}

build ''
abi record
append='s/^\} cpgd_loss_ops;/int (*later)(void *user); &/'
rejects 'offset changed' "$append; s/\(\*value\)/(*swap)/; s/\(\*gradient\)/(*value)/; s/\(\*swap\)/(*gradient)/"
rejects 'float' "$append; s/(\(\*curvature\)\(void \*user, const) double/\1 float/"
rejects 'cpgd_loss_ops' 's/^ *int \(\*value\)/void *inserted; &/'
rejects 'CPGD_ERROR_STATE' 's/CPGD_ERROR_STATE = 5/CPGD_ERROR_STATE = 6/'
rejects 'cpgd_loss_custom' '/cpgd_loss_custom\(/s/size_t features/int features/'
rejects 'Removed function' 's/cpgd_loss_custom/cpgd_loss_own/'
rejects 'CPGD_1.0' 's/CPGD_1\.0/CPGD_0.9/'
rejects 'SONAME' '' -Wl,-soname,libcpgd.so.2
rejects 'no debug information' '' -g0

echo 'int cpgd_added(void) { return 0; }' >added.c
build "$append; s/CPGD_OK = 0,/& CPGD_ERROR_LATER = 99,/; s/^struct cpgd_loss \{/& long hidden;/" added.c
abi check
