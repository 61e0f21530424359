#!/bin/sh
# Usage: install.sh install|uninstall, with the settings of install.mk in the environment.
# Templates are filled in at their destination, so nothing in the build folder depends on a prefix.
set -eu
action=$1

refuse() {
    printf 'cannot %s: %s\n' "$action" "$1" >&2
    exit 1
}

# absolute NAME PATH
absolute() {
    case $2 in
    '~'*) refuse "$1 starts with a ~ that the shell did not expand; write \$HOME" ;;
    esac
    realpath --canonicalize-missing --no-symlinks -- "${2:-/}"
}

PREFIX=$(absolute PREFIX "$PREFIX")
BINDIR=$(absolute BINDIR "$BINDIR")
LIBDIR=$(absolute LIBDIR "$LIBDIR")
INCLUDEDIR=$(absolute INCLUDEDIR "$INCLUDEDIR")
MANDIR=$(absolute MANDIR "$MANDIR")
[ -z "$DESTDIR" ] || DESTDIR=$(absolute DESTDIR "$DESTDIR")
for folder in "$PREFIX" "$LIBDIR" "$INCLUDEDIR"; do
    case $folder in
    *[\"\'\\\$\#\;[:cntrl:]]*)
        refuse "pkg-config or CMake would misread $folder; use no quote, control character, \\, \$, # or ;" ;;
    esac
done
cmake_folder=$LIBDIR/cmake/sizevars

# A folder in sizevars.pc: under ${prefix} if it can be, so that pkg-config can move it.
for_pkg_config() {
    case $1 in
    "$PREFIX"/*) printf '%s\n' "\${prefix}${1#"$PREFIX"}" ;;
    *) printf '%s\n' "$1" ;;
    esac | sed 's/ /\\ /g'
}

# replacing NAME TEXT: the sed command that puts the text in the place of @NAME@.
replacing() {
    printf 's|@%s@|%s|g\n' "$1" "$(printf '%s\n' "$2" | sed 's/[\\&|]/\\&/g')"
}

substitutions=$(
    replacing VERSION "$VERSION"
    replacing SONAME "$SONAME"
    replacing STATIC_LIBS "${STATIC_LIBS# }"
    replacing LIBDIR "$LIBDIR"
    replacing LIBDIR_TO_INCLUDEDIR "$(realpath -m --no-symlinks --relative-to="$LIBDIR" "$INCLUDEDIR")"
    replacing PC_PREFIX "$(for_pkg_config "$PREFIX")"
    replacing PC_LIBDIR "$(for_pkg_config "$LIBDIR")"
    replacing PC_INCLUDEDIR "$(for_pkg_config "$INCLUDEDIR")"
)

# place KIND SOURCE DESTINATION: installs or uninstalls one file.
place() {
    destination=$DESTDIR$3
    # A running program keeps the old file.
    rm -f "$destination"
    [ "$action" = install ] || return 0
    mkdir -p "${destination%/*}/"
    case $1 in
    program) install -m 755 "$2" "$destination" ;;
    data) install -m 644 "$2" "$destination" ;;
    link) ln -s "$2" "$destination" ;;
    template) sed "$substitutions" "$2" >"$destination" ;;
    esac
}

umask 022
place program "$BUILD/sizevars" "$BINDIR/sizevars"
place data docs/sizevars.1 "$MANDIR/man1/sizevars.1"
for header in include/*; do
    place data "$header" "$INCLUDEDIR/${header#include/}"
done
place data "$BUILD/libsizevars.a" "$LIBDIR/libsizevars.a"
place program "$BUILD/libsizevars.so.$VERSION" "$LIBDIR/libsizevars.so.$VERSION"
place link "libsizevars.so.$VERSION" "$LIBDIR/$SONAME"
place link "$SONAME" "$LIBDIR/libsizevars.so"
place template src/tools/install/sizevars.pc.in "$LIBDIR/pkgconfig/sizevars.pc"
place template src/tools/install/sizevarsConfig.cmake.in "$cmake_folder/sizevarsConfig.cmake"
place template src/tools/install/sizevarsConfigVersion.cmake.in "$cmake_folder/sizevarsConfigVersion.cmake"

# The other folders are shared with other packages.
if [ "$action" = uninstall ] && [ -d "$DESTDIR$cmake_folder" ]; then
    rmdir --ignore-fail-on-non-empty "$DESTDIR$cmake_folder"
fi
