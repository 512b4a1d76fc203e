#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh table|model [SECONDS [LIBFUZZER OPTION...]]
# Fuzzes one of the command's readers, by default for ten minutes. It needs clang and its runtime.
# The corpus, and any input that breaks the reader, are kept in build-fuzz.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=${1:?give table or model}
work=build-fuzz/$target
mkdir -p "$work/corpus"

if [[ $target == table ]]; then
    sources=(src/table/*.c src/base/{number,options,output}.c)
    seeds=('time,value,error\n0.5,-12.25,3\n1,7,1e-2\n2.5,NA,4\nTotal,1,2\n'
        '\xef\xbb\xbfRun 7\r\nt;mag;band\r\n(s);[V];-\r\n1,5;"2,5";"a\nb"\r\n2;1.234;#N/A\r\n'
        '# date y\n2024-01-31T18:30:00.5+01:00 \xe2\x88\x921\n2024/02/29\t\xc2\xa0inf\n'
        ',0,1\n0,1.5,2\n1,2.5,3\n' '# only, a comment\n'
        '"t" "y"\n"1" 19900107 3\n"2" 19900114 4\n' 'id;2019;2020\n#1;1,303;985\nb;1958-03;2\n')
else
    sources=(src/network/file.c)
    head='{"format":"cpgd-network","version":1,"columns":3,"intercept":0.5,"activation":'
    input='"centre":0,"scale":1.5,"linear":-2e-3}'
    seeds=("$head"'"relu","target":null,"classes":null,"units":[],
            "inputs":[{"name":null,"column":1,'"$input]}"
        "$head"'"sigmoid","target":"y","classes":["a","b"],
            "units":[{"mass":1,"bias":0,"weights":[1,2]}],
            "inputs":[{"name":"u","column":1,'"$input"',{"name":"v","column":3,'"$input]}"
        "${head/:1,/:2,}"'"relu","target":"y","classes":null,"units":[],
            "inputs":[{"name":"u","column":1,"kind":"category","category":"a","fill":1,'"$input"',
            {"name":"u","column":1,"kind":"missing","fill":null,'"$input]}"
        '{"format":"cpgd-network","version":3,"columns":2,"intercept":[0,1,2],"activation":"relu",
            "target":"y","classes":["a","b","c"],"units":[{"mass":[1,0,-1],"bias":0,"weights":[1]}],
            "inputs":[{"name":"u","column":1,"kind":"number","fill":0,"centre":0,"scale":1,
            "linear":[0,0,1]}]}')
fi
for i in "${!seeds[@]}"; do
    printf '%b' "${seeds[i]}" >"$work/corpus/seed-$i"
done

clang -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -D_GNU_SOURCE -Iinclude -Isrc tests/fuzz/{fuzz,"$target"}.c src/base/{input,message}.c \
    "${sources[@]}" -Wl,--wrap=quick_exit \
    -lcsv -ljansson -lpopt -lm -o "$work/fuzzer"
exec "$work/fuzzer" -max_total_time="${2:-600}" -max_len=1024 -timeout=60 -close_fd_mask=2 \
    -print_final_stats=1 -artifact_prefix="$work/" "${@:3}" "$work/corpus"
