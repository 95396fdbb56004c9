find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)
pkg_check_modules(fribidi REQUIRED IMPORTED_TARGET fribidi)
pkg_check_modules(gif REQUIRED IMPORTED_TARGET libgif)
pkg_check_modules(harfbuzz REQUIRED harfbuzz>=4)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(jpeg REQUIRED IMPORTED_TARGET libjpeg)
pkg_check_modules(lcms REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(mpg123 REQUIRED IMPORTED_TARGET libmpg123)
pkg_check_modules(pocketsphinx REQUIRED IMPORTED_TARGET pocketsphinx sphinxbase)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(soxr REQUIRED IMPORTED_TARGET soxr)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Kernels are written for vectors of a fixed width, from 128 to 512 bits. Other CPUs get Highway's portable
# 128-bit target, which GCC 12 miscompiles under strict aliasing.
target_compile_definitions(PkgConfig::highway INTERFACE HWY_BROKEN_EMU128=0
  "HWY_DISABLED_TARGETS=(HWY_AVX3_DL|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_compile_options(PkgConfig::highway INTERFACE -fno-strict-aliasing)

# Debian's pocketsphinx.pc names an include directory that does not exist, which CMake rejects.
list(FILTER pocketsphinx_INCLUDE_DIRS EXCLUDE REGEX "/usr/include/sphinxbase$")
set_target_properties(PkgConfig::pocketsphinx PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${pocketsphinx_INCLUDE_DIRS}")
pkg_get_variable(speech_models pocketsphinx modeldir)

# The font of preview labels, which is embedded in the executable.
find_file(KADR_FONT DejaVuSans.ttf PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/TTF REQUIRED)
