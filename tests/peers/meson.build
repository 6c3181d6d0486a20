# The system's Python is the one that sees the distribution's OpenCV and scikit-image.
peer_python = find_program('/usr/bin/python3', 'python3')

foreach tuning : tunings
  foreach peer : ['denoising', 'neighbourhoods', 'objects', 'opencolorio', 'opencv', 'raw', 'scaling', 'scientific', 'warps']
    test('peers-@0@-@1@'.format(peer, tuning), peer_python,
      args: ['-B', files('test_@0@.py'.format(peer)), '-v'],
      env: test_env + {'CLPRIM_TUNING': tuning},
      # The usual run has already tied the GPU tuning to the references and the release.
      suite: tuning == 'gpu' ? ['python', 'slow'] : 'python',
      timeout: 600,
    )
  endforeach
endforeach
