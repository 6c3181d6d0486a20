clprim_headers = files(
  'clprim/clahe.h',
  'clprim/clprim.h',
  'clprim/context.h',
  'clprim/cube.h',
  'clprim/curve.h',
  'clprim/error.h',
  'clprim/histogram.h',
  'clprim/image.h',
  'clprim/table.h',
  'clprim/threshold.h',
)

clprim_sources = files(
  'adaptive.c',
  'buffer.c',
  'clahe.c',
  'context.c',
  'device.c',
  'equalize.c',
  'event.c',
  'frame.c',
  'gray.c',
  'histogram.c',
  'history.c',
  'kernel.c',
  'lut/cache.c',
  'lut/cube.c',
  'lut/curve.c',
  'lut/data.c',
  'lut/file.c',
  'lut/grade.c',
  'lut/levels.c',
  'lut/lines.c',
  'lut/look.c',
  'lut/nodes.c',
  'lut/read-3dl.c',
  'lut/read-cube.c',
  'lut/read-hald.c',
  'lut/read.c',
  'lut/words.c',
  'map.c',
  'palette.c',
  'picture.c',
  'program.c',
  'source.c',
  'status.c',
  'stretch.c',
  'table.c',
  'threshold.c',
  'transfer.c',
  'validate.c',
)

clprim = shared_library('clprim', clprim_sources, embedded_kernels,
  c_args: '-DG_LOG_DOMAIN="clprim"',
  dependencies: [glib_dep, opencl_dep, png_dep, math_dep],
  # A driver may call back after the last context is gone, so the code must stay loaded.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'clprim.map', '-Wl,-z,nodelete'],
  link_depends: 'clprim.map',
  version: meson.project_version(),
  install: true,
)

# Public headers are <clprim/NAME.h>, and private ones "common/NAME.h".
clprim_dep = declare_dependency(
  link_with: clprim,
  include_directories: include_directories('.', '..'),
  dependencies: [glib_dep, opencl_dep],
)

install_headers(clprim_headers, subdir: 'clprim')
pkgconfig.generate(clprim,
  description: 'Image and array primitives on OpenCL buffers',
  requires: [glib_dep, opencl_dep],
)
