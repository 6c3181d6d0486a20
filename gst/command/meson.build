executable('clfilters', 'devices.c', 'main.c', 'warm.c',
  c_args: '-DVERSION="@0@"'.format(meson.project_version()),
  dependencies: [clprim_dep, gst_dep],
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)

install_man('clfilters.1')
