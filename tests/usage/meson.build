example_folder = meson.project_source_root() / 'pipelines' / 'examples'
executable('primitives', example_folder / 'primitives.c', dependencies: clprim_dep)
executable('appsink-kernel', example_folder / 'appsink-kernel.c',
  dependencies: [gstcl_dep, gst_app_dep],
)

foreach area, suite : {
  'command': 'python',
  'decoders': 'python',
  'demo': 'python',
  'examples': 'python',
  'install': 'slow',
  'layers': 'python',
  'publish': 'python',
  'recipes': 'python',
  'stock': 'slow',
  'tools': 'python',
}
  test(area, peer_python,
    args: ['-B', files('test_@0@.py'.format(area)), '-v'],
    env: test_env,
    suite: suite,
    timeout: 600,
  )
endforeach

foreach name, part : {'manual': ['Text', 'python'], 'manual-lines': ['LaunchLines', 'slow']}
  test(name, peer_python,
    args: ['-B', files('test_manual.py'), '-v', part[0]],
    env: test_env,
    suite: part[1],
    timeout: 900,
  )
endforeach

if has_introspection
  test('introspection', peer_python,
    args: ['-B', files('test_introspection.py'), '-v'],
    env: test_env + {
      'GI_TYPELIB_PATH': meson.project_build_root() / 'gst' / 'cl',
      'LD_LIBRARY_PATH': meson.project_build_root() / 'gst' / 'cl',
    },
    suite: 'python',
    timeout: 600,
  )
endif
