project(
  'cyclops', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  # A library that is linked but not used would still cost time at each start.
  default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=debugoptimized', 'b_asneeded=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCY_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wformat=2', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla',
  '-Wwrite-strings', '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  language: 'c',
)
# GCC would warn about the code that UBSan adds to shifts.
if get_option('b_sanitize') == 'none'
  add_project_arguments('-Wconversion', language: 'c')
endif

# GCC joins neighbouring small stores and loads into vectors, which then cannot be forwarded.
add_project_arguments(cc.get_supported_arguments('-fno-tree-slp-vectorize'), language: 'c')
# Without it, a prefetch for writing is only one for reading. Older processors ignore it.
add_project_arguments(cc.get_supported_arguments('-mprfchw'), language: 'c')
# Only the public functions leave the library, so the others may be inlined.
add_project_arguments('-fno-semantic-interposition', language: 'c')

fuzzer = get_option('fuzzer')
if fuzzer
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all',
                        '-gline-tables-only', language: 'c')
endif

static_program = get_option('static_program')
if static_program
  add_project_arguments('-DCY_STATIC', language: 'c')
endif

packages = []
foreach name : ['libelf', 'libdw', 'libdeflate', 'libzstd', 'liblzma', 'json-c']
  packages += dependency(name, static: static_program)
endforeach
libraries = [
  dependency('threads'),
  packages,
  cc.find_library('iberty'),
  cc.find_library('m'),
  cc.find_library('dl'),
  # Loaded on first use, so only the headers are needed.
  dependency('libtraceevent').partial_dependency(compile_args: true, includes: true),
]

# Every .c file of a layer's folder is part of it; ./dev reconfigures when the set changes.
sources = run_command(
  'sh', '-c', 'find src -name "*.c" ! -path src/cli/main.c ! -path "src/api/*" | sort',
  check: true,
)
headers = include_directories('src')

if fuzzer
  subdir('fuzz')
  subdir_done()
endif

# The HTML page's sources become C.
page_sources = run_command('find', 'src/render/page', '-type', 'f', check: true)
page = custom_target(
  'page',
  output: 'page_text.c',
  command: [find_program('tools/embed-page'), meson.current_source_dir() / 'src/render/page', '@OUTPUT@'],
  depend_files: page_sources.stdout().split(),
)

layers = static_library(
  'layers', sources.stdout().split(), page,
  include_directories: headers,
  dependencies: libraries,
)
layers_dep = declare_dependency(
  link_whole: layers,
  include_directories: headers,
  dependencies: libraries,
)

cyclops = executable(
  'cyclops', 'src/cli/main.c',
  dependencies: layers_dep,
  # The one optional library that has an archive comes along.
  link_args: static_program ? ['-static', '-ltraceevent'] : [],
  install: true,
)

public_libraries = []
if not static_program
  subdir('src/api')
endif
foreach folder : ['man', 'packaging']
  if import('fs').exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
subdir('fuzz')
subdir('tests')
