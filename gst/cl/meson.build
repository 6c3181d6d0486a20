gstcl_map = configure_file(input: 'gstcl.map', output: 'gstcl.map',
  configuration: {'VERSION': meson.project_version()},
)

gstcl = shared_library('gstcl-1.0',
  'allocation.c',
  'content.c',
  'context.c',
  'destination.c',
  'importer.c',
  'input.c',
  'layout.c',
  'memory.c',
  'sharing.c',
  gst_cuda_dep.found() ? 'cuda.c' : [],
  dependencies: [clprim_dep, gst_dep, gst_video_dep, gst_cuda_dep],
  link_args: ['-Wl,--version-script=' + meson.current_build_dir() / 'gstcl.map', '-Wl,-z,nodelete'],
  link_depends: gstcl_map,
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)

gstcl_dep = declare_dependency(link_with: gstcl, dependencies: [clprim_dep, gst_dep, gst_video_dep])

install_headers('cl.h', 'context.h', 'memory.h', subdir: 'gstreamer-1.0/gst/cl')
pkgconfig.generate(gstcl,
  name: 'gstreamer-cl-1.0',
  filebase: 'gstreamer-cl-1.0',
  description: 'OpenCL context and memory for GStreamer applications',
  subdirs: 'gstreamer-1.0',
  requires: [clprim, gst_dep],
)

# A sanitized library cannot be loaded by the scanner, nor by Python.
introspection = get_option('introspection').disable_auto_if(get_option('b_sanitize') != 'none')
has_introspection = dependency('gobject-introspection-1.0', required: introspection).found()
if has_introspection
  import('gnome').generate_gir(gstcl,
    sources: ['context.h', 'memory.h'],
    namespace: 'GstCL',
    nsversion: '1.0',
    identifier_prefix: 'GstCL',
    symbol_prefix: ['gst_cl', 'gst'],
    header: 'gst/cl/cl.h',
    export_packages: 'gstreamer-cl-1.0',
    includes: 'Gst-1.0',
    dependencies: gstcl_dep,
    # The scanner cannot parse the x86 intrinsics that OpenCL's header would include.
    extra_args: ['--quiet', '--warn-all', '-U__MMX__', '-U__SSE__', '-U__SSE2__'],
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif
