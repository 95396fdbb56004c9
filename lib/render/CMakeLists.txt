kadr_add_module(render
  DEPENDS scene
  LIBRARIES TBB::tbb
  SOURCES
    renderer.cpp
    schedule.cpp
    shot_cache.cpp
    shot_detector.cpp)
