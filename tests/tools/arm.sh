#!/bin/sh
# Usage: arm.sh FOLDER
# Cross-compiles for 32-bit Arm, where `long` and GMP's limbs have 32 bits, and runs the C tests under qemu. The
# target's libraries are unpacked into FOLDER, so the system gets no second architecture.
set -eu

mkdir -p "$1"
folder=$(cd "$1" && pwd)
root=$folder/root
sh tests/deps.sh qemu-user gcc-arm-linux-gnueabihf libc6-dev-armhf-cross libstdc++6-armhf-cross \
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross

if [ ! -d "$root" ]; then
    mkdir -p "$folder/lists/partial" "$folder/cache/archives/partial"
    set -- -qq -o APT::Architecture=armhf -o APT::Architectures=armhf -o "Dir::State::Lists=$folder/lists" \
        -o "Dir::Cache=$folder/cache" -o Dir::State::Status=/dev/null
    apt-get "$@" update
    apt-get "$@" install --download-only --no-install-recommends libflint-dev libcmocka-dev
    for package in "$folder"/cache/archives/lib[fgmn]*.deb "$folder"/cache/archives/libcmocka*.deb; do
        dpkg-deb -x "$package" "$root"
    done
fi

# The names of the headers must not clash with those of Arm's vector extension.
printf '#include <arm_sve.h>\n#include <sizevars_ssa.h>\n' |
    aarch64-linux-gnu-gcc -march=armv8-a+sve -Iinclude -fsyntax-only -xc -

libraries=$root/usr/lib/arm-linux-gnueabihf
# Without CC, a test that compiles printed code does so for this machine.
emulator="env -u CC qemu-arm -L /usr/arm-linux-gnueabihf -E LD_LIBRARY_PATH=$libraries"
printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$emulator" "$folder/sizevars" >"$folder/emulated"
chmod +x "$folder/emulated"
exec make --no-print-directory BUILD="$folder" CC=arm-linux-gnueabihf-gcc AR=arm-linux-gnueabihf-ar \
    CC_FOR_BUILD=cc CPPFLAGS="-isystem $root/usr/include -isystem $root/usr/include/arm-linux-gnueabihf" \
    LDFLAGS="-L$libraries -Wl,-rpath-link,$libraries" EMULATOR="$emulator" EMULATED_COMMAND="$folder/emulated" test-programs
