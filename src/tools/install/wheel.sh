#!/bin/sh
# Usage: wheel.sh SOURCE_ARCHIVE PYTHON_VERSION TOOLS_FOLDER OUTPUT_FOLDER
# Builds a wheel that carries FLINT, GMP and MPFR, for any Linux with glibc 2.17. The libraries are conda-forge's,
# since Debian's FLINT loads NTL, which is under the GPL. They stay shared, so that a user can replace them.
set -eu

archive=$1 tools=$3 output=$4
[ -d "$tools/conda-meta" ] || micromamba create -q -y -p "$tools" -c conda-forge "python=$2" pip setuptools \
    auditwheel patchelf 'libflint=3' gcc_linux-64 'sysroot_linux-64=2.17'

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/source" "$work/lib"
tar -xf "$archive" -C "$work/source" --strip-components=1

# field_of PACKAGE FIELD
field_of() {
    "$tools/bin/python" -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' "$2" \
        <"$(ls "$tools/conda-meta/$1"-[0-9]*.json)"
}

licences=$work/source/src/python/sizevars/licences
mkdir "$licences"
cat >"$licences/NOTICE" <<'TEXT'
sizevars is under the MIT licence. The folder sizevars.libs holds these shared libraries, as conda-forge built them
but for their debugging symbols and their names. They are used under version 3 of the GNU LGPL, whose text, and
that of the GPL which it builds on, is in this folder. You may replace each with a compatible build of your own.

TEXT

# carry PACKAGE LIBRARY SOURCE
carry() {
    soname=$("$tools/bin/patchelf" --print-soname "$tools/lib/$2.so")
    strip --strip-unneeded -o "$work/lib/$soname" "$tools/lib/$2.so"
    ln -s "$soname" "$work/lib/$2.so"
    for text in "$(field_of "$1" extracted_package_dir)"/info/licenses/*; do
        cp "$text" "$licences/$1-${text##*/}"
    done
    echo "$1 $(field_of "$1" version), build $(field_of "$1" build); source at $3" >>"$licences/NOTICE"
}

carry libflint libflint https://flintlib.org
carry gmp libgmp https://gmplib.org
carry mpfr libmpfr https://www.mpfr.org

compiler=$tools/bin/x86_64-conda-linux-gnu-gcc
MAKEFLAGS='' CC=$compiler LDSHARED="$compiler -shared" CFLAGS=${CFLAGS:--O2} CPPFLAGS="-isystem $tools/include" \
    LDFLAGS="-L$work/lib" "$tools/bin/pip" wheel -q --no-index --no-build-isolation -w "$work" "$work/source"
PATH=$tools/bin:$PATH LD_LIBRARY_PATH=$work/lib auditwheel repair -w "$output" "$work"/sizevars-*.whl 2>"$work/log" ||
    { cat "$work/log" >&2 && exit 1; }
ls "$output"/sizevars-*-cp"$(echo "$2" | tr -d .)"-*.whl
