kadr_add_module(compare
  DEPENDS load output
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::highway
  SOURCES
    comparison.cpp
    diff.cpp
    difference.cpp
    directory_listing.cpp
    frame_comparator.cpp
    golden/canvas.cpp
    golden/check.cpp
    golden/golden_set.cpp
    golden/references.cpp
    golden/scene_search.cpp
    golden/update.cpp
    match_rules.cpp
    report/json_report.cpp
    report/junit.cpp
    report/report_directory.cpp
    report/summary.cpp
    row_kernels_simd.cpp
    sequences.cpp)

kadr_embed(kadr_compare compare get_report_page_files report/page)
