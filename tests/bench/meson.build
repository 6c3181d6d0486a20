# bench.py loads the modules and runs the probe. It compiles the CUDA peers itself, where it can.
bench_programs = [
  shared_module('bench-calls', 'calls.c', 'device.c', dependencies: clprim_dep),
  shared_module('bench-pipeline', 'pipeline.c', 'device.c', dependencies: gstcl_dep),
  executable('bench-probe', 'probe.c', 'pipeline.c', 'device.c',
    c_args: '-D_GNU_SOURCE',
    dependencies: [gstcl_dep, cc.find_library('dl', required: false)],
    export_dynamic: true,
  ),
]
alias_target('bench-programs', bench_programs, plugin)

foreach tuning : tunings
  test('bench-smoke-' + tuning, find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('bench.py'), '--smoke'],
    env: test_env + {'CLPRIM_TUNING': tuning},
    depends: bench_programs,
    suite: 'python',
    timeout: 600,
  )
endforeach
