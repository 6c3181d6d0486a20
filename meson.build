project('clfilters', 'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>= 0.62',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
pkgconfig = import('pkgconfig')
python = find_program('python3')

add_project_arguments(
  '-DCL_TARGET_OPENCL_VERSION=120',
  '-D_DEFAULT_SOURCE',
  # Tables that the host builds must be the same bytes on every processor.
  '-ffp-contract=off',
  # Each frame passes many casts, and GCC's own way to copy its small structs is slow to start.
  '-DG_DISABLE_CAST_CHECKS',
  cc.get_supported_arguments('-mstringop-strategy=libcall', '-fno-plt', '-fno-semantic-interposition'),
  language: 'c',
)

gst_version = '>= 1.22'
glib_dep = dependency('glib-2.0', version: '>= 2.68')
opencl_dep = dependency('OpenCL')
png_dep = dependency('libpng')
yaml_dep = dependency('yaml-0.1')
math_dep = cc.find_library('m', required: false)
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version)
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version)
# GStreamer 1.24 and later have it. Without it, clredact refuses frames that carry detections.
gst_analytics_dep = dependency('gstreamer-analytics-1.0', required: false)
add_project_arguments('-DHAVE_ANALYTICS=@0@'.format(gst_analytics_dep.found().to_int()), language: 'c')

gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: gst_version, required: get_option('cuda'))
add_project_arguments('-DHAVE_CUDA=@0@'.format(gst_cuda_dep.found().to_int()), language: 'c')

subdir('kernels')
subdir('common')
subdir('gst/cl')
subdir('gst/filters')
subdir('gst/command')
subdir('pipelines')

if get_option('tests').allowed()
  subdir('tests')
endif
