plugin_sources = files(
  'caps.c',
  'clclahe.c',
  'clcolormap.c',
  'clhisteq.c',
  'cllevels.c',
  'cllut.c',
  'clstats.c',
  'clthreshold.c',
  'filter.c',
  'job.c',
  'measuring.c',
  'plugin.c',
  'settings.c',
)

plugin = shared_module('gstclfilters', plugin_sources,
  c_args: ['-DPACKAGE="clfilters"', '-DVERSION="@0@"'.format(meson.project_version())],
  dependencies: [gstcl_dep, gst_base_dep, math_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..',
)
