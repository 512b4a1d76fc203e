#!/usr/bin/env bash
# symbols.sh CHECK SOURCE_ROOT VERSION LIBRARY...: what the built libraries export and import.
set -euo pipefail
export LC_ALL=C
root=$2 version=$3 libraries=("${@:4}")

# Prints its input as the offenders against a rule, and fails if there are any.
none() {
    local offenders
    offenders=$(cat)
    [[ -z $offenders ]] || { printf '%s:\n%s\n' "$1" "$offenders" && false; }
}

# symbols LIBRARY NM_OPTION: the names, without their versions.
symbols() {
    local table=--extern-only
    [[ $1 == *.a ]] || table=--dynamic
    nm "$table" "$2" "$1" | awk 'NF > 1 && $(NF - 1) != "A" { sub(/@.*/, "", $NF); print $NF }' |
        sort -u
}

declared() {
    cc -E -P "$root/include/cpgd.h" | tr '\n;' ' \n' | grep visibility |
        grep -oP '^.*?\K\bcpgd_\w+(?=\()' | sort -u
}

check_exports() {
    for library in "${libraries[@]}"; do
        local names
        names=$(symbols "$library" --defined-only)
        # An archive cannot hide the names that its own files share.
        [[ $library != *.a ]] || names=$(sed '/^cpgd__/d' <<<"$names")
        comm -13 <(declared) - <<<"$names" | none "$library exports what no header declares"
        comm -23 <(declared) - <<<"$names" | none "$library lacks what a header declares"
    done
}

check_imports() {
    local ending='_?_?exit|_Exit|quick_exit|atexit|abort|__assert.*|v?errx?|error|.*longjmp.*'
    local printing='(__)?v?[fd]?w?printf(_chk)?|f?puts|f?putc|putchar|fwrite|write|perror|stdout|stderr'
    printing+='|v?warnx?|.*syslog.*'
    local signals='(__)?(sysv_|bsd_)?signal|sigaction|sigprocmask|raise|kill|pthread_kill|alarm|pthread_atfork'
    local state='setlocale|setenv|putenv|s?rand|fesetround|gsl_set_error_handler.*|gsl_.*alloc'
    state+='|openblas_set_.*|goto_set_.*|blas_thread_.*'
    for library in "${libraries[@]}"; do
        symbols "$library" --undefined-only | sed -nE "/^($ending|$printing|$signals|$state)\$/p" |
            none "$library imports"
    done
}

check_version() {
    local header
    header=$(cc -E -P -include "$root/include/cpgd.h" - \
        <<<'CPGD_VERSION_MAJOR CPGD_VERSION_MINOR CPGD_VERSION_PATCH' | tail -n 1 | tr ' ' .)
    [[ $header == "$version" ]] || none "meson.build says $version, but the header says" <<<"$header"
    for library in "${libraries[@]}"; do
        [[ $library != *.a ]] || continue
        objdump -p "$library" | awk -v wanted="libcpgd.so.${version%%.*}" \
            '$1 == "SONAME" { name = $2 } END { if (name != wanted) print "[" name "]" }' |
            none "The SONAME is"
        nm --dynamic --defined-only "$library" | sed -E "/ A |@CPGD_${version%%.*}\.[0-9]+\$/d" |
            none "These have no symbol version"
    done
}

check_documented() {
    comm -23 <(declared) <(grep -ohE '\bcpgd_\w+' "$root"/docs/*.md | sort -u) |
        none "No page in docs/ names"
}

declared | grep -x cpgd_solve >/dev/null
"check_$1"
