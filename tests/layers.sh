#!/usr/bin/env bash
# layers.sh LIB FOLDER...: each folder of the library includes only from those before it, and a
# header that is for one folder alone is included nowhere else.
set -euo pipefail
cd "$1"
shift
status=0
while (($# > 1)); do
    folder=$1
    shift
    ! grep -rnE "#include \"($(IFS='|' && echo "$*"))/" "$folder" || status=1
done
for private in evaluate/total.h solver/handle.h; do
    [[ -f $private ]]
    ! grep -rn "#include \"$private" --exclude-dir "${private%/*}" . || status=1
done
exit "$status"
