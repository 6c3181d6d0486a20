gst_check_dep = dependency('gstreamer-check-1.0', required: get_option('tests'))
gst_app_dep = dependency('gstreamer-app-1.0', required: get_option('tests'))
if not gst_check_dep.found() or not gst_app_dep.found()
  subdir_done()
endif

# Compiled kernels stay in the caller's XDG_CACHE_HOME, so that several build trees share them.
test_env = {
  'GST_PLUGIN_PATH': meson.project_build_root() / 'gst' / 'filters',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'G_DEBUG': 'fatal-criticals',
  # OpenCL drivers do not survive a fork, and starting one for every case is slow.
  'CK_FORK': 'no',
  'CLFILTERS_SOURCE_DIR': meson.project_source_root(),
  'CLFILTERS_BUILD_DIR': meson.project_build_root(),
}
tunings = ['cpu', 'gpu']

subdir('support')
subdir('reference')
subdir('elements')
subdir('conformance')
subdir('convert')
subdir('warp')
subdir('behaviour')
subdir('neighbourhood')
subdir('redact')
subdir('denoise')
subdir('raw')
subdir('peers')
subdir('kernel')
subdir('bench')
subdir('usage')
subdir('lut')
subdir('fuzz')

subdir('shim')
subdir('pipelines')
subdir('clprim')
subdir('regions')
subdir('drivers')
subdir('cuda')
subdir('release')
