# SPDX-License-Identifier: MIT
if not gst_cuda_dep.found()
  subdir_done()
endif

# The stand-in's other functions, by which of its own they are. GStreamer wants to find them all.
aliases = {
  'cuGetErrorName': 'cuGetErrorString',
  'cuMemFreeHost': 'cuMemFree_v2 cuEventDestroy_v2',
  'cuMemAllocHost_v2': 'cuMemAlloc_v2',
  'cuStreamSynchronize': 'cuEventSynchronize cuCtxSynchronize',
  'stand_in_succeeds': 'cuInit cuEventRecord',
  'stand_in_lacks': '''
    cuCtxDisablePeerAccess cuCtxEnablePeerAccess cuCtxGetLimit cuCtxSetLimit
    cuDeviceGetUuid cuDriverGetVersion cuGLGetDevices_v2 cuGraphicsGLRegisterBuffer
    cuGraphicsGLRegisterImage cuGraphicsMapResources cuGraphicsResourceGetMappedPointer_v2
    cuGraphicsResourceSetMapFlags_v2 cuGraphicsSubResourceGetMappedArray cuGraphicsUnmapResources
    cuGraphicsUnregisterResource cuIpcCloseMemHandle cuIpcGetEventHandle cuIpcGetMemHandle
    cuIpcOpenEventHandle cuIpcOpenMemHandle cuLaunchKernel cuMemcpyDtoD_v2 cuMemcpyDtoH_v2
    cuMemcpyDtoHAsync_v2 cuMemcpyHtoD_v2 cuMemcpyHtoDAsync_v2 cuMemsetD2D8_v2 cuMemsetD2D8Async
    cuMemsetD2D16_v2 cuMemsetD2D16Async cuMemsetD2D32_v2 cuMemsetD2D32Async cuModuleGetFunction
    cuModuleLoadData cuModuleUnload cuStreamCreate cuStreamDestroy cuStreamDestroy_v2
    cuTexObjectCreate cuTexObjectDestroy''',
}
definitions = []
foreach own, names : aliases
  foreach name : names.split()
    definitions += '-Wl,--defsym=@0@=@1@'.format(name, own)
  endforeach
endforeach
cuda_stand_in = shared_library('cuda', 'stand-in.c',
  soversion: '1',
  link_args: definitions,
  dependencies: [clprim_dep.partial_dependency(includes: true, compile_args: true), glib_dep],
)

cuda_support = static_library('test-cuda-support', 'support.c',
  include_directories: '../pipelines',
  dependencies: [pipeline_deps, gst_cuda_dep],
)
foreach name : ['frames', 'library', 'negotiating', 'restarts']
  program = executable('test-cuda-' + name, name + '.c',
    include_directories: '../pipelines',
    link_with: [cuda_support, pipeline_support],
    dependencies: [pipeline_deps, gst_cuda_dep],
  )
  test('cuda-@0@-stand-in'.format(name), program,
    env: test_env + {'CLFILTERS_TEST_CUDA': cuda_stand_in.full_path()},
    depends: cuda_stand_in,
    suite: 'unit',
    timeout: 600,
  )
  test('cuda-@0@-driver'.format(name), program,
    env: test_env,
    # It watches the free memory of the whole GPU, which other tests would change.
    is_parallel: name != 'restarts',
    suite: 'unit',
    timeout: 600,
  )
endforeach
