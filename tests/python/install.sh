#!/usr/bin/env bash
# install.sh archive|git PYTHON SOURCE_ROOT
# Installs the last commit into a new environment, and runs the manual's Python there.
set -euo pipefail
python=$2 root=$3
[[ -e $root/.git ]] || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

source=git+file://$root
if [[ $1 == archive ]]; then
    source=$work/cpgd.tar.gz
    git -C "$root" archive --prefix cpgd/ --output "$source" HEAD
fi
# NumPy and the build tools are the system's, so that no network is needed.
"$python" -m venv --system-site-packages --without-pip environment
CFLAGS=-O0 environment/bin/python -m pip install --quiet --no-index --no-build-isolation \
    --no-cache-dir "$source"
environment/bin/python -c 'import cpgd; print(cpgd.__file__)' | grep "^$work/environment/"

fence='```'
for page in tutorial python; do
    sed -n "/^${fence}python/,/^$fence\$/{/^$fence/!p}" "$root/docs/$page.md" >"$page.py"
    environment/bin/python "$page.py" >"$page.out"
done
(($(wc -l <tutorial.py) <= 15))
diff <(sort tutorial.out) <(grep -A 3 '^estimate, optimal:' "$root/docs/tutorial.md" | sort)
