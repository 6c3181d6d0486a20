labels_test = executable('test-labels', 'labels.c',
  include_directories: '../clprim',
  link_with: clprim_rig,
  dependencies: clprim_test_deps,
)
foreach tuning : tunings
  test('labels-' + tuning, labels_test,
    env: test_env + {'CLPRIM_TUNING': tuning},
    suite: 'kernels',
    timeout: 900,
  )
endforeach
