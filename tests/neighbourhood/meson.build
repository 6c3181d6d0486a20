neighbourhood = executable('test-neighbourhood', 'neighbourhood.c',
  dependencies: test_reference_dep,
)
neighbourhood_filters = executable('test-neighbourhood-filters', 'filters.c',
  dependencies: test_reference_dep,
)
foreach tuning : tunings
  test('neighbourhood-filters-' + tuning, neighbourhood_filters,
    env: test_env + {'CLPRIM_TUNING': tuning},
    suite: 'kernels',
    timeout: 600,
  )
  test('neighbourhood-' + tuning, neighbourhood,
    env: test_env + {'CLPRIM_TUNING': tuning},
    suite: 'kernels',
    timeout: 600,
  )
endforeach

test('clahe-memory',
  executable('test-clahe-memory', 'clahe-memory.c', dependencies: [test_support_dep, clprim_dep]),
  env: test_env,
  suite: 'unit',
  timeout: 120,
)
