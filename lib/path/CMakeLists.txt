kadr_add_module(path
  DEPENDS core
  SOURCES
    spline.cpp)
