#!/bin/sh
# Installs a build, moves the installation, and uses the program and both libraries from there.
#     tests/install.sh BUILD_FOLDER C_COMPILER
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$scratch/prefix"
cd "$scratch"
set -x

prefix/bin/tilesim run --machine mt3000 --gemm 256x256x256 --engine simgrid | grep 'simgrid, folded'
grep -q '^.SS tune' prefix/share/man/man1/tilesim.1

libraries=$(dirname "$(find "$scratch/prefix" -name libtilesim.a)")
grep -o 'tilesim_[a-z_]*(' prefix/include/tilesim.h | tr -d '(' | sort >declared
nm -g --defined-only "$libraries/libtilesim.a" | awk 'NF == 3 { print $3 }' | sort | diff declared -
nm -D --defined-only "$libraries/libtilesim.so" | awk '{ print $3 }' | sort | diff declared -

CC=$2 cmake -S "$source/docs/examples/library" -B example -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build example >/dev/null
example/climb mi60 >shared.out
grep 'the tuner' shared.out

# A program of 1.0 still builds with today's header, and with the package's static library.
released=$source/tests/released/1.0
mkdir static
cat >static/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(program C)
find_package(tilesim 1.0 REQUIRED)
add_executable(program "$released/program.c")
target_link_libraries(program PRIVATE tilesim::static)
END
CC=$2 cmake -S static -B static/build -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build static/build >/dev/null
static/build/program

# Without the shared library, the linker has to take the static one.
rm "$libraries"/libtilesim.so*
# shellcheck disable=SC2046
"$2" "$source/docs/examples/library/climb.c" -o climb \
    $(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --static --cflags --libs tilesim)
./climb mi60 | cmp - shared.out
