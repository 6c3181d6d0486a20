clprim_test_deps = [test_reference_dep, clprim_dep, math_dep]
clprim_rig = static_library('test-clprim', 'call.c', 'frames.c', 'rig.c',
  dependencies: [clprim_test_deps, test_shim_dep.partial_dependency(includes: true)],
)

foreach name, suite : {
  'images': 'kernels',
  'conversion': 'kernels',
  'warps': 'kernels',
  'filters': 'kernels',
  'denoising': 'kernels',
  'raw': 'kernels',
  'arrays': 'kernels',
  'calls': 'threads',
  'errors': 'unit',
}
  program = executable('test-clprim-' + name, 'test-@0@.c'.format(name),
    link_with: clprim_rig,
    # The shim calls the system's loader, so under Oclgrind it would run kernels on another device.
    dependencies: [clprim_test_deps, suite == 'kernels' ? [] : test_shim_dep],
  )
  foreach tuning : tunings
    test('clprim-@0@-@1@'.format(name, tuning), program,
      env: test_env + {'CLPRIM_TUNING': tuning},
      suite: suite,
      timeout: 600,
    )
  endforeach
endforeach

test('clprim-large-gpu',
  executable('test-clprim-large', 'test-large.c',
    c_args: '-D_GNU_SOURCE',
    link_with: clprim_rig,
    dependencies: [clprim_test_deps, cc.find_library('dl', required: false)],
    export_dynamic: true,
  ),
  env: test_env + {'CLPRIM_TUNING': 'gpu'},
  suite: 'kernels',
  timeout: 600,
)

test('clprim-interface', python,
  args: files('test_interface.py'),
  env: test_env,
  depends: clprim,
  suite: 'python',
  timeout: 120,
)
