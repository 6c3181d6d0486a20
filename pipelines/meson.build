demo = executable('demo', 'demo.c',
  c_args: '-DSCENE_KERNEL="@0@"'.format(meson.current_source_dir() / 'dim-scene.cl'),
  dependencies: gst_dep,
)
