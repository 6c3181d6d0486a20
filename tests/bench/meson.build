# bench.py loads the modules and runs the probe. It compiles the CUDA peers itself, where it can.
bench_programs = [
  shared_module('bench-pipeline', 'pipeline.c', 'device.c', dependencies: gstcl_dep),
  executable('bench-probe', 'probe.c', 'pipeline.c', 'device.c',
    c_args: '-D_GNU_SOURCE',
    dependencies: [gstcl_dep, cc.find_library('dl', required: false)],
    export_dynamic: true,
  ),
  executable('bench-latency', 'latency.c', dependencies: gst_dep),
]
foreach calls : ['frames', 'images', 'neighbourhoods', 'objects', 'transfers']
  bench_programs += shared_module('bench-' + calls, 'calls-' + calls + '.c', 'calls.c', 'device.c',
    dependencies: clprim_dep,
  )
endforeach

yuv_dep = cc.find_library('yuv', has_headers: 'libyuv.h', required: false)
openmp_dep = dependency('openmp', required: false)
if yuv_dep.found() and openmp_dep.found()
  bench_programs += shared_module('bench-libyuv', 'libyuv.c',
    dependencies: [glib_dep, yuv_dep, openmp_dep],
  )
endif
alias_target('bench-programs', bench_programs, plugin)

# No GPU peer runs on a CPU, so the GPU's rows are tried only where the benchmark's own code differs.
foreach tuning, rows : {'cpu': '*', 'gpu': 'chain,tensor,transfers,jobs'}
  test('bench-smoke-' + tuning, find_program('/usr/bin/python3', 'python3'),
    args: ['-B', files('bench.py'), '--smoke', '--only', rows],
    env: test_env + {'CLPRIM_TUNING': tuning},
    depends: bench_programs,
    suite: 'python',
    timeout: 600,
  )
endforeach
