kadr_add_module(core
  LIBRARIES TBB::tbb PkgConfig::utf8proc PkgConfig::xxhash
  SOURCES
    color.cpp
    cpu_quota.cpp
    error.cpp
    fingerprint.cpp
    interrupt.cpp
    parallel.cpp
    suggestions.cpp
    text.cpp
    time.cpp
    trig.cpp
    unicode.cpp
    version.cpp
    xml_escape.cpp)

target_compile_definitions(kadr_core PRIVATE KADR_VERSION="${PROJECT_VERSION}")
