"""Records a shared library's public interface with abidw, or checks it against such a record."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ABIDW = """abidw --exported-interfaces-only --drop-private-types --drop-undefined-syms --short-locs
    --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --no-parameter-names
    --type-id-style hash"""


def describe(library, headers):
    text = subprocess.check_output([*ABIDW.split(), "--headers-dir", headers, library], text=True)
    if "<function-decl" not in text:
        sys.exit(f"{library} has no debug information, so its types cannot be compared.")
    corpus = ElementTree.fromstring(text)
    # abidw knows headers by their base names, and so takes lib/loss/loss.h for a public one.
    public = "".join(header.read_text() for header in headers.rglob("*.h"))
    for struct in corpus.iter("class-decl"):
        if f"struct {struct.get('name')} {{" not in public:
            kept = {key: struct.get(key) for key in ["name", "is-struct", "visibility", "id"]}
            struct.attrib = kept | {"is-declaration-only": "yes"}
            del struct[:]
    return corpus


def as_text(corpus):
    """abidiff recognises its format by the opening tag, quotes included."""
    return ElementTree.tostring(corpus, encoding="unicode").replace('"', "'") + "\n"


def tables(corpus):
    for struct in corpus.iter("class-decl"):
        if struct.find("data-member/var-decl[@name='struct_size']") is not None:
            yield struct


def cut_tables(corpus, baseline):
    """Drops what was appended to each callback table, which is all that may happen to one.

    abidiff's own suppression for appended members would also hide swapped and retyped ones.
    """
    sizes = {table.get("name"): int(table.get("size-in-bits")) for table in tables(baseline)}
    for table in tables(corpus):
        size = int(table.get("size-in-bits"))
        size = min(size, sizes.get(table.get("name"), size))
        table.set("size-in-bits", str(size))
        for member in table.findall("data-member"):
            if int(member.get("layout-offset-in-bits")) >= size:
                table.remove(member)


def check(corpus, baseline_path):
    baseline = ElementTree.parse(baseline_path)
    architecture = baseline.getroot().get("architecture")
    if corpus.get("architecture") != architecture:
        print(f"Skipped: the baseline is for {architecture}.")
        return 0
    cut_tables(corpus, baseline)
    with tempfile.NamedTemporaryFile("w") as current:
        current.write(as_text(corpus))
        current.flush()
        command = ["abidiff", "--no-default-suppression", "--no-added-syms"]
        status = subprocess.call([*command, baseline_path, current.name])
    print("The interface breaks the baseline." if status else "The interface keeps the baseline.")
    return status


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["record", "check"])
    for name in ["library", "headers", "baseline"]:
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    corpus = describe(arguments.library, arguments.headers)
    if arguments.action == "check":
        return check(corpus, arguments.baseline)
    arguments.baseline.write_text(as_text(corpus))
    print(f"Recorded {arguments.baseline}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
