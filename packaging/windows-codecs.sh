#!/usr/bin/env bash
# Builds CharLS, OpenJPEG and libdeflate as static libraries for 64-bit Windows, into the folder that is
# given. The sources are this system's own packages', with their security patches.
set -euo pipefail
target=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# shellcheck disable=SC2016 # apt fills these in
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' "Origin: $(dpkg-vendor --query Vendor)" | sort -u >sources.list
mkdir -p lists/partial
apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work")
"${apt[@]}" update
"${apt[@]}" source charls openjpeg2 libdeflate >/dev/null

tools=x86_64-w64-mingw32
build() {
	cmake -S "$1" -B "build-$1" -Wno-author --log-level=ERROR -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_BUILD_TYPE=Release \
		-DCMAKE_C_COMPILER=$tools-gcc-posix -DCMAKE_CXX_COMPILER=$tools-g++-posix -Wno-unused-cli \
		-DCMAKE_INSTALL_PREFIX="$target" -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF "${@:2}"
	cmake --build "build-$1" --parallel 2 --target install >/dev/null
}
# CharLS 2.4.1 counts the zeros of 64 bits in a long, which has 32 on Windows, and then decodes nothing.
build charls-*/ -DCMAKE_CXX_FLAGS=-D__builtin_clzl=__builtin_clzll -DCHARLS_BUILD_TESTS=OFF -DCHARLS_BUILD_FUZZ_TEST=OFF -DCHARLS_BUILD_SAMPLES=OFF
# OpenJPEG 2.5.0 asks for the policies of a CMake that CMake 4 no longer imitates.
build openjpeg2-*/ -DBUILD_CODEC=OFF -DCMAKE_POLICY_VERSION_MINIMUM=3.10

# Its way of building changes between versions, and its sources need none.
$tools-gcc-posix -O2 -c -I libdeflate-*/ libdeflate-*/lib/{*decompress,adler32,crc32,utils,x86/cpu_features}.c
$tools-ar rcs "$target/lib/libdeflate.a" ./*.o
cp libdeflate-*/libdeflate.h "$target/include"
printf '%s\n' 'Name: libdeflate' 'Description: deflate' 'Version: 1' "Cflags: -I$target/include" "Libs: -L$target/lib -ldeflate" >"$target/lib/pkgconfig/libdeflate.pc"
