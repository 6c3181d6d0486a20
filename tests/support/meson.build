test_support_deps = [gst_dep, gst_video_dep, gst_check_dep, math_dep]
tsan_glib = static_library('tsan-glib', 'tsan-glib.c', dependencies: gst_dep)
test_support_dep = declare_dependency(
  link_whole: get_option('b_sanitize') == 'thread' ? tsan_glib : [],
  link_with: static_library('test-support',
    'test-content.c',
    'test-image.c',
    'test-runner.c',
    'test-support.c',
    dependencies: test_support_deps,
  ),
  include_directories: '.',
  dependencies: test_support_deps,
)
